#include "driver/command_line.hpp"
#include "driver/elf_file.hpp"
#include "driver/response_file.hpp"

#include <gtest/gtest.h>
#include <random>

namespace aira::driver {
namespace {

CommandLine parse(std::string_view text, Personality personality = Personality::C) {
    return parseCommandLine(splitResponseFile(text), personality).value();
}

TEST(CommandLine, FindsTheLastStage) {
    EXPECT_EQ(parse("a.c").stage, Stage::Link);
    EXPECT_EQ(parse("-c a.c").stage, Stage::Object);
    EXPECT_EQ(parse("-S -c a.c").stage, Stage::Assembly);
    EXPECT_EQ(parse("-c -E a.c").stage, Stage::Other);
    EXPECT_EQ(parse("-v").stage, Stage::Other);
    EXPECT_EQ(parse("a.c -o").stage, Stage::Other);
}

TEST(CommandLine, DoesNotMistakeValuesForInputsOrFlags) {
    const CommandLine command = parse("-include x.c -Xlinker -E -MT -c -D -fopenmp -l m -o --aira-x a.c");
    EXPECT_EQ(command.wordsOf(Role::Input), Words{"a.c"});
    EXPECT_EQ(command.wordsOf(Role::Flag), (Words{"-include", "x.c", "-D", "-fopenmp"}));
    EXPECT_EQ(command.stage, Stage::Link);
    EXPECT_EQ(command.output(), "--aira-x");
    EXPECT_FALSE(command.openmp);
}

TEST(CommandLine, ReadsEverySpellingOfTheOutput) {
    for (const char* text : {"-ox", "-o x", "--output=x", "--output x", "-o y -o x"})
        EXPECT_EQ(parse(text).output(), "x") << text;
}

TEST(CommandLine, KeepsTheLanguageOfEachInput) {
    const CommandLine command = parse("a.c -xc++ b.c c.txt -x none d.o");
    Words languages;
    for (const Argument& input : command.arguments)
        languages.push_back(command.sourceLanguage(input));
    EXPECT_EQ(languages, (Words{"c", "c++", "c++", ""}));
    EXPECT_EQ(spell(command.arguments), splitResponseFile("a.c -x c++ b.c c.txt -x none d.o"));
    EXPECT_EQ(parse("", Personality::Cxx).sourceLanguage(command.arguments[0]), "c++");
}

TEST(CommandLine, ChecksTheListOfArchitectures) {
    EXPECT_EQ(parse("--aira-arch=sm_80,sm_120").aira.architectures, "sm_80,sm_120");
    for (const std::string list : {"", "sm_", "90", "sm_80,", "sm_80;sm_90", "sm_,sm_90"})
        EXPECT_FALSE(parseCommandLine({"--aira-arch=" + list}, Personality::C)) << list;
}

TEST(ResponseFile, AnyWordsSurviveARoundTrip) {
    constexpr std::string_view kAlphabet = "a \t\r\n\"'\\@\xe9";
    std::mt19937 random(1);
    for (int round = 0; round < 500; ++round) {
        Words words(random() % 5);
        for (std::string& word : words)
            for (auto length = random() % 6; length > 0; --length)
                word += kAlphabet[random() % kAlphabet.size()];
        ASSERT_EQ(splitResponseFile(joinResponseFile(words)), words);
    }
}

TEST(ResponseFile, OneThatIncludesItselfIsLeftToTheHostCompiler) {
    const Temporary folder = Temporary::folder().value();
    const Path file = folder.path() / "loop";
    const Words words = {"@" + file.string()};
    ASSERT_TRUE(writeFile(file, joinResponseFile(words + words)));
    EXPECT_EQ(expandResponseFiles(words), words);
}

TEST(ElfFile, FindsSectionsAndLibraries) {
    ElfFile self("/proc/self/exe");
    EXPECT_TRUE(self.hasSection(".text"));
    EXPECT_FALSE(self.hasSection(".tex"));
    EXPECT_TRUE(self.needs("libc.so"));
    EXPECT_FALSE(self.needs("libaira.so"));
}

TEST(ElfFile, DamagedFilesAreReadSafely) {
    const Temporary folder = Temporary::folder().value();
    const Path file = folder.path() / "damaged";
    const std::string whole = readFile("/bin/true").value();
    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) {
        std::string bytes = whole;
        for (int hit = 0; hit < 20; ++hit) // the file's header comes first, and its section headers last
            bytes[hit < 2 ? random() % sizeof(Elf64_Ehdr) : bytes.size() - 1 - random() % 2000] = char(random());
        ASSERT_TRUE(writeFile(file, round % 4 ? bytes : bytes.substr(0, random() % bytes.size())));
        ElfFile damaged(file);
        EXPECT_FALSE(damaged.hasSection(".aira.ir"));
        EXPECT_FALSE(damaged.needs("libaira.so"));
    }
}

} // namespace
} // namespace aira::driver
