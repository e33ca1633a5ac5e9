#pragma once

#include <stdint.h>

struct build_id {
	uint8_t size; /* 0: none */
	uint8_t bytes[20];
};
