// Loads each of its arguments as a plug-in, and lets it work.
#include <dlfcn.h>

int main(int argc, char** argv) {
    for (int i = 1; i < argc; i++) {
        void* module = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        ((void (*)(void))dlsym(module, "work"))();
        dlclose(module);
    }
    return 0;
}
