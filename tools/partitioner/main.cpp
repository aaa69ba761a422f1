#include "choose_versions.hpp"
#include "command_line.hpp"
#include "device/architectures.hpp"
#include "device/build_image.hpp"
#include "emit/annotate.hpp"
#include "emit/host_source.hpp"
#include "emit/image_source.hpp"
#include "emit/report.hpp"
#include "emit/shield.hpp"
#include "kernel/process.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace aira {
namespace {

using namespace llvm;

constexpr int kNoRegions = 3;

constexpr const char* kUsage = R"(Splits OpenMP sources into host code with stubs, and device code.

Usage:
  aira-partition FILE... -o DIR [-- FLAGS]
      then: cc -fopenmp FLAGS DIR/*.c $(pkg-config --cflags --libs aira) -lm
  aira-partition --report=text|json FILE... [-- FLAGS]
  aira-partition --pass=NAME FILE... -o DIR [-- FLAGS]
)";

PartitionOptions partitionOptions(const CommandLine& line) {
    return {line.value("--host-compiler"), line.has("--aira-strict"), line.has("-o") && !line.has("--pass"), ""};
}

Expected<Image> imageOf(const CommandLine& line, ArrayRef<Unit> units, bool withCode) {
    ImageOptions options;
    options.withCode = withCode;
    options.hostCompiler = line.has("--host-compiler") ? line.value("--host-compiler") : defaultHostCompiler(false);
    if (!line.has("--aira-arch"))
        options.architectures = defaultArchitectures();
    const std::string architectures = line.value("--aira-arch");
    for (const StringRef name : split(architectures, ','))
        if (!name.empty() &&
            (!name.starts_with("sm_") || name.drop_front(3).getAsInteger(10, options.architectures.emplace_back())))
            return createStringError("unknown architecture '" + name + "'; they are written as in sm_90");
    auto image = buildImage(units, options);
    for (const std::string& warning : image ? image->warnings : std::vector<std::string>())
        errs() << "aira-partition: warning: " << warning << "\n";
    return image;
}

/// aira-cc's compile step.
Error emitHost(const CommandLine& line, ArrayRef<SourceFile> files) {
    if (files.size() != 1)
        return createStringError("--emit-host takes one file");
    PartitionOptions options = partitionOptions(line);
    if (const std::string count = line.value("--emit-versions"); count == "fit")
        options.versions = kVersionsThatFit;
    else if (line.has("--emit-versions") && StringRef(count).getAsInteger(10, options.versions))
        return createStringError("--emit-versions takes a number or fit, not '" + count + "'");
    auto result = partition(files.front(), options);
    if (!result)
        return result.takeError();
    outs() << result->versionNotes;
    if (result->unchanged && line.has("--emit-unit"))
        if (Error error = writeFile(line.value("--emit-unit"), serialise(result->unit) + "\n"))
            return error;
    return writeFile(line.value("--emit-host"), result->hostSource + emitUnitSection(result->unit));
}

Expected<std::vector<Unit>> unitsInFile(const std::string& path) {
    auto file = object::ObjectFile::createObjectFile(path);
    if (!file)
        return createFileError(path, file.takeError());
    for (const object::SectionRef& section : file->getBinary()->sections())
        if (expectedToOptional(section.getName()) == kUnitSection) {
            auto contents = section.getContents();
            return contents ? parseUnits(*contents) : contents.takeError();
        }
    return std::vector<Unit>();
}

/// aira-cc's link step.
Expected<int> emitImage(const CommandLine& line) {
    if (line.inputs().size() != 1)
        return createStringError("--emit-image takes one linked file");
    auto units = unitsInFile(line.inputs().front());
    if (!units)
        return units.takeError();
    if (all_of(*units, [](const Unit& unit) { return unit.kernels.empty(); }))
        return kNoRegions;
    for (Unit& unit : *units)
        unit.strict |= line.has("--aira-strict");
    auto image = imageOf(line, *units, true);
    if (!image)
        return image.takeError();
    if (Error error = writeFile(line.value("--emit-image"), emitImageSource(*image)))
        return error;
    return 0;
}

Error report(const CommandLine& line, ArrayRef<Partition> partitions) {
    auto image = imageOf(line, unitsOf(partitions), false);
    if (!image)
        return image.takeError();
    outs() << (line.value("--report") == "json" ? jsonReport : textReport)(reportedKernels(*image));
    return Error::success();
}

Error writeSources(const CommandLine& line, ArrayRef<Partition> partitions, ArrayRef<std::string> flags,
                   const std::string& folder) {
    auto image = imageOf(line, unitsOf(partitions), !line.has("--pass"));
    if (!image)
        return image.takeError();
    std::map<std::string, std::string> files;
    for (const Partition& partition : partitions) {
        const std::string name = freshName(sys::path::filename(partition.unit.source).str(), files);
        files[name] = line.has("--pass") ? annotate(partition.original, partition.unit, *image, line.value("--pass"))
                                         : partition.hostSource;
    }
    if (line.has("--pass"))
        return writeFiles(folder, files);
    // The image takes the sources' extension, so that one pattern finds them all.
    const bool anyC = any_of(partitions, [](const Partition& partition) { return !partition.cxx; });
    const std::string extension = anyC ? ".c" : sys::path::extension(partitions.front().unit.source).str();
    files[freshName("aira_image" + extension, files)] = shieldFromMacros(emitImageSource(*image), flags);
    for (const ModuleImage& module : image->modules)
        for (const Code& code : module.codes)
            if (code.kind == AIRA_CODE_PTX)
                files[freshName("device/" + module.name + ".ptx", files)] = code.bytes;
    files["device/report.txt"] = textReport(reportedKernels(*image));
    return writeFiles(folder, files);
}

Error partitionProgram(const CommandLine& line, ArrayRef<SourceFile> files, const std::string& folder) {
    auto partitions = partitionAll(files, partitionOptions(line));
    if (!partitions)
        return partitions.takeError();
    return line.has("--report") ? report(line, *partitions)
                                : writeSources(line, *partitions, files.front().flags, folder);
}

Error checkModes(const CommandLine& line, ArrayRef<SourceFile> files, const std::string& folder) {
    if (line.has("--report") && line.value("--report") != "text" && line.value("--report") != "json")
        return createStringError("unknown report format '" + line.value("--report") +
                                 "'; the formats are text and json");
    if (line.has("--pass") && !is_contained(kPasses, line.value("--pass")))
        return createStringError("unknown pass '" + line.value("--pass") + "'; the passes are " + join(kPasses, ", "));
    if (!line.has("-o") && !line.has("--report") && !line.has("--emit-host"))
        return createStringError("give -o DIR, or --report=text");
    for (const SourceFile& file : files)
        if (line.has("-o") && sys::fs::equivalent(file.path, folder + "/" + sys::path::filename(file.path)))
            return createStringError("-o " + line.value("-o") + " would overwrite '" + file.path + "'");
    return Error::success();
}

Expected<int> run(const CommandLine& line) {
    if (line.has("--emit-image"))
        return emitImage(line);
    const std::string folder = outputFolder(line);
    auto files = line.sourceFiles();
    if (!files)
        return files.takeError();
    if (Error error = checkModes(line, *files, folder))
        return error;
    if (Error error = line.has("--emit-host") ? emitHost(line, *files) : partitionProgram(line, *files, folder))
        return error;
    return 0;
}

} // namespace
} // namespace aira

int main(int count, const char** words) {
    return aira::CommandLine::run(
        {"aira-partition",
         aira::kUsage,
         {{"-o", "DIR", "write the host sources and the device code into DIR"},
          {"--report", "FORMAT", "explain each region, as text or json, and write nothing"},
          {"--pass", "NAME", "write the sources with what one pass finds, as #pragma aira"},
          {"--aira-strict", "", "keep on the CPU whatever would round differently"},
          {"--aira-arch", "LIST", "GPUs to compile for ahead of time (default: those here)"},
          {"--emit-host", "FILE", "aira-cc's compile step"},
          {"--emit-unit", "FILE", "with it: the IR alone, if the source needs no change"},
          {"--emit-versions", "N", "with it: so many more CPU versions of each kernel, or fit"},
          {"--emit-image", "FILE", "aira-cc's link step"}}},
        {words, static_cast<size_t>(count)}, aira::run);
}
