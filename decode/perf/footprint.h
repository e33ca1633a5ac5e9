/*
 * A bound on what the decoder keeps. Compression lets a small file describe billions of processes
 * or stacks, which would exhaust memory and then the 32-bit ids.
 */
#pragma once

#include "decode/perf/decoder.h"

/* `stored` is how many bytes of the input, as it was given, have been read. */
bool footprint_check(const struct decoder *decoder, uint64_t stored, struct error *err);
