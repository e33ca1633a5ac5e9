#pragma once

#define PCONV_VERSION "0.1.0"
