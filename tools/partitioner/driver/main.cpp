// aira-cc and aira-c++. Which one is fixed when it is built, so that a link to either may have any name.

#include "driver.hpp"

int main(int argc, char** argv) {
    return aira::driver::drive({argv + 1, argv + argc}, aira::driver::Personality::AIRA_PERSONALITY);
}
