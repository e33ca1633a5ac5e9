/*
 * Some programs copy their code to anonymous memory at the same address, to have it on huge pages.
 * The recording then shows anonymous memory where a file's code lies.
 */
#pragma once

#include "decode/model/code/address_space.h"
#include "decode/model/code/dsos.h"

/* Gives an anonymous range, before it is mapped, to the file whose code it holds, if any. */
bool moved_code_claim(struct dsos *dsos, const struct space *space, struct range *anonymous);
/*
 * The maps of a running process come in the order of their addresses, so the copy can come before
 * what is left of the file's map. True if so, and then `copy` is to be mapped too.
 */
bool moved_code_before(struct dsos *dsos, const struct space *space, const struct range *file,
		       struct range *copy);
