#include "device/cuda_modules.hpp"

#include <gtest/gtest.h>

namespace aira::cuda {
namespace {

constexpr const char* kPtx = ".version 7.0\n.func helper()\n{\n\tret;\n}"
                             "\n.visible .entry sum(\n)\n{\n\t{ // callseq\n\t}\n\tret;\n}"
                             "\n.visible .entry sum_plain(\n)\n{\n\texit;\n}\n";

std::vector<std::string> codesLoaded;
int modulesOpen = 0;

Driver loadingDriver() {
    codesLoaded.clear();
    modulesOpen = 0;
    Driver driver;
    driver.errorString = [](Result, const char**) { return kSuccess; };
    driver.moduleLoad = [](Handle* module, const void* code) {
        constexpr Result kInvalidImage = 200;
        if (codesLoaded.emplace_back(static_cast<const char*>(code)) == "damaged")
            return kInvalidImage;
        *module = &++modulesOpen;
        return kSuccess;
    };
    driver.moduleUnload = [](Handle) {
        --modulesOpen;
        return kSuccess;
    };
    driver.moduleFunction = [](Handle*, Handle, const char*) { return kSuccess; };
    return driver;
}

aira_code codeOf(aira_code_kind kind, int architecture, const char* text) {
    return {kind, architecture, reinterpret_cast<const unsigned char*>(text), 0};
}

TEST(Modules, AnEntryKeepsItsHelpersAndLosesTheOtherEntries) {
    EXPECT_EQ(
        withOnlyEntry(kPtx, "sum"),
        ".version 7.0\n.func helper()\n{\n\tret;\n}\n.visible .entry sum(\n)\n{\n\t{ // callseq\n\t}\n\tret;\n}\n");
    EXPECT_EQ(withOnlyEntry(kPtx, "sum_plain"),
              ".version 7.0\n.func helper()\n{\n\tret;\n}\n.visible .entry sum_plain(\n)\n{\n\texit;\n}\n");
}

TEST(Modules, MachineCodeIsLoadedOnceAndPtxOnceForEachEntry) {
    const std::array codes{codeOf(AIRA_CODE_PTX, 70, kPtx), codeOf(AIRA_CODE_CUBIN, 80, "for 80"),
                           codeOf(AIRA_CODE_CUBIN, 90, "damaged")};
    const aira_module module{codes.size(), codes.data()};
    const std::string first = withOnlyEntry(kPtx, "sum");
    const std::string second = withOnlyEntry(kPtx, "sum_plain");
    const std::map<int, std::vector<std::string>> expected{
        {86, {"for 80"}}, {90, {"damaged", first, second}}, {120, {first, second}}};
    for (const auto& [architecture, loads] : expected) {
        const Driver driver = loadingDriver();
        Modules modules(driver);
        Handle function = nullptr;
        for (const char* entry : {"sum", "sum_plain", "sum"})
            EXPECT_TRUE(modules.findFunction(module, entry, architecture, function).ok());
        EXPECT_EQ(codesLoaded, loads);
        EXPECT_EQ(modules.unload(module), kSuccess);
        EXPECT_EQ(modulesOpen, 0);
    }
}

TEST(Modules, AGpuThatIsTooOldIsNamed) {
    const aira_code code = codeOf(AIRA_CODE_PTX, 70, kPtx);
    const aira_module module{1, &code};
    const Driver driver = loadingDriver();
    Handle function = nullptr;
    EXPECT_EQ(Modules(driver).findFunction(module, "sum", 61, function).message,
              "the program holds no code for this GPU (sm_61)");
}

} // namespace
} // namespace aira::cuda
