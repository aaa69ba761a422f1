/// What the fuzz targets share. Each defines fuzz(), and says at its top what must hold for every input.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string_view>

void fuzz(std::string_view bytes);

#define REQUIRE(condition)                                                                                             \
    ((condition) ? void() : (std::fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), std::abort()))
