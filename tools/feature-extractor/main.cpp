#include "command_line.hpp"
#include "device/build_image.hpp"
#include "emit/report.hpp"
#include "kernel/process.hpp"

#include <llvm/ProfileData/InstrProfReader.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <cmath>

namespace aira {
namespace {

using namespace llvm;

constexpr int kFeatureFileVersion = 1;

constexpr const char* kUsage = R"(Counts what one iteration of each OpenMP loop executes, callees included.

Usage:
  aira-features FILE... [-o DIR] [-- FLAGS]
)";

json::Value describe(const KernelImage& kernel) {
    json::Object features;
    for (const auto& [name, value] : zip(kFeatureNames, kernel.features))
        features[StringRef(name)] = std::round(value * 1024) / 1024;
    return json::Object{
        {"version", kFeatureFileVersion}, {"kernel", jsonText(kernel.plan.name)}, {"features", std::move(features)}};
}

/// The absolute path of a profile that Clang's front end can use.
Expected<std::string> checkProfile(const std::string& path) {
    auto reader = IndexedInstrProfReader::create(path, *vfs::getRealFileSystem());
    if (!reader)
        return createStringError("cannot read the profile '" + path +
                                 "' (make one with llvm-profdata merge): " + toString(reader.takeError()));
    if ((*reader)->isIRLevelProfile())
        return createStringError("'" + path +
                                 "' comes from -fprofile-generate; build with -fprofile-instr-generate instead");
    // Clang keeps no count of a worksharing loop's iterations, so it cannot tell how often a branch in one is not
    // taken.
    for (const NamedInstrProfRecord& record : **reader)
        if (record.Name.contains("omp_outlined"))
            return createStringError(
                "'" + path + "' comes from a build with -fopenmp, whose counts are incomplete; build without it");
    return absolutePath(path);
}

Expected<int> run(const CommandLine& line) {
    const std::string folder = outputFolder(line);
    auto files = line.sourceFiles();
    if (!files)
        return files.takeError();
    std::string profile = line.value("--profile");
    for (const SourceFile& file : *files)
        for (StringRef flag : file.flags)
            if (flag.consume_front("-fprofile-instr-use=") && profile.empty())
                profile = flag;
    PartitionOptions options;
    options.hostCompiler = line.value("--host-compiler");
    if (Error error = profile.empty() ? Error::success() : checkProfile(profile).moveInto(options.profile))
        return error;
    auto partitions = partitionAll(*files, options);
    if (!partitions)
        return partitions.takeError();
    ImageOptions tablesOnly;
    tablesOnly.withCode = false;
    auto image = buildImage(unitsOf(*partitions), tablesOnly);
    if (!image)
        return image.takeError();

    json::Array all;
    std::map<std::string, std::string> outputs;
    for (const KernelImage* kernel : reportedKernels(*image)) {
        // Only a loop that could be outlined has an iteration to count.
        if (kernel->features.back() == 0)
            continue;
        all.push_back(describe(*kernel));
        std::string name = kernel->plan.name + ".json";
        std::ranges::replace(name, ':', '-');
        outputs[freshName(name, outputs)] = formatv("{0:2}\n", all.back());
    }
    if (!line.has("-o"))
        outs() << formatv("{0:2}\n", json::Value(std::move(all)));
    else if (Error error = writeFiles(folder, outputs))
        return error;
    return 0;
}

} // namespace
} // namespace aira

int main(int count, const char** words) {
    return aira::CommandLine::run(
        {"aira-features",
         aira::kUsage,
         {{"-o", "DIR", "write a file for each kernel into DIR, instead of JSON on stdout"},
          {"--profile", "FILE", "weight blocks by an LLVM profile, instead of by static estimates"}}},
        {words, static_cast<size_t>(count)}, aira::run);
}
