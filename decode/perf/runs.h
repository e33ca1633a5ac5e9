/* Stores what pconv's recorder wrote about each run. */
#pragma once

#include "decode/perf/decoder.h"

void runs_store(const struct decoder *decoder);
