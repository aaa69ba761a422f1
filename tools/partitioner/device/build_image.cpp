#include "device/build_image.hpp"

#include "device/backend.hpp"
#include "device/lower_unit.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/ThreadPool.h>

#include <mutex>

namespace aira {

using namespace llvm;

namespace {

constexpr std::uint64_t kLargeGlobal = 64;

/// A file with many loops is divided, so that it keeps several cores busy.
constexpr size_t kSitesInPart = 8;

/// Some of a unit's sites, which share their modules.
struct Part {
    const Unit* unit = nullptr;
    size_t firstSite = 0;
    LoweredUnit lowered;
    std::array<ModuleImage, 2> modules; ///< Of the first variants, and of the fallbacks.

    [[nodiscard]] bool hasCodeIn(int module) const {
        return any_of(lowered.kernels, [&](const KernelImage& kernel) { return kernel.hasCodeIn(module); });
    }
};

class ImageBuilder {
public:
    ImageBuilder(ArrayRef<Unit> program, const ImageOptions& options) : program_(program), options_(options) {}

    Expected<Image> run() {
        std::vector<Part> parts;
        for (const Unit& unit : program_) {
            image_.flags |= unit.unprotected ? AIRA_IMAGE_NO_PROTECTION : 0;
            for (size_t site = 0; site < unit.kernels.size(); site += kSitesInPart)
                parts.push_back({&unit, site, {}, {}});
        }
        for (Part& part : parts)
            pool_.async([this, &part] { lower(part); });
        pool_.wait();
        if (!errors_.empty())
            return createStringError(errors_.front());
        for (Part& part : parts)
            collect(part);
        numberGlobals();
        return std::move(image_);
    }

private:
    void lower(Part& part) {
        if (Error error = lowerUnit(*part.unit, part.firstSite, kSitesInPart, program_).moveInto(part.lowered)) {
            const std::scoped_lock lock(mutex_);
            errors_.push_back(toString(std::move(error)));
            return;
        }
        if (!options_.withCode || !part.hasCodeIn(0))
            return;
        for (const int module : {0, 1})
            if (part.hasCodeIn(module))
                compileForGpus(part.lowered.bitcode, module == 0, part.modules.at(module));
        pool_.async([this, &part] {
            const std::string library = add(part.modules[0], AIRA_CODE_EMU, 0,
                                            compileForEmulation(part.lowered.bitcode, options_.hostCompiler));
            if (!library.empty())
                add(part.modules[1], AIRA_CODE_EMU, 0, library);
        });
    }

    void compileForGpus(StringRef bitcode, bool first, ModuleImage& module) {
        pool_.async([this, bitcode, first, &module] {
            const std::string ptx =
                add(module, AIRA_CODE_PTX, kPtxArchitecture, compileToPtx(bitcode, first, toolkit_));
            for (const int architecture : options_.architectures)
                if (first && !ptx.empty() && !toolkit_.ptxas.empty())
                    pool_.async([this, ptx, architecture, &module] {
                        add(module, AIRA_CODE_CUBIN, architecture, assemblePtx(ptx, architecture, toolkit_));
                    });
        });
    }

    /// One form that is missing leaves the others of use.
    std::string add(ModuleImage& module, aira_code_kind kind, int architecture, Expected<std::string> bytes) {
        const std::scoped_lock lock(mutex_);
        if (!bytes) {
            image_.warnings.push_back(toString(bytes.takeError()));
            return {};
        }
        module.codes.push_back({kind, architecture, *bytes});
        return *bytes;
    }

    void collect(Part& part) {
        std::array<std::int32_t, 2> numbers{};
        for (const int variant : {0, 1}) {
            ModuleImage& module = part.modules.at(variant);
            numbers.at(variant) = static_cast<std::int32_t>(image_.modules.size());
            module.name = sys::path::filename(part.unit->source).str() + (variant == 0 ? "" : ".plain");
            sort(module.codes, [](const Code& a, const Code& b) {
                return std::tie(a.kind, a.architecture) < std::tie(b.kind, b.architecture);
            });
            if (part.hasCodeIn(variant))
                image_.modules.push_back(std::move(module));
        }
        for (KernelImage& kernel : part.lowered.kernels) {
            for (auto& [record, name] : kernel.variants)
                record.module = numbers.at(record.module);
            image_.kernels.push_back(std::move(kernel));
        }
    }

    void numberGlobals() {
        std::map<std::string, std::uint64_t> sizes;
        MapVector<std::string, std::int64_t, std::map<std::string, unsigned>> numbers;
        for (const Unit& unit : program_)
            for (const UnitGlobal& global : unit.globals)
                if ((sizes[global.symbol] = std::max(sizes[global.symbol], global.size)) >= kLargeGlobal)
                    numbers.insert({global.symbol, numbers.size()});
        for (KernelImage& kernel : image_.kernels)
            for (aira_expression& expression : kernel.expressions)
                if (expression.op == AIRA_OP_GLOBAL)
                    expression.value = numbers.insert({kernel.globals[expression.value], numbers.size()}).first->second;
        for (const auto& [symbol, number] : numbers)
            image_.globals.emplace_back(symbol, sizes[symbol]);
    }

    ArrayRef<Unit> program_;
    const ImageOptions& options_;
    const Toolkit toolkit_ = Toolkit::find();
    Image image_;
    std::mutex mutex_;
    std::vector<std::string> errors_;
    DefaultThreadPool pool_;
};

} // namespace

Expected<Image> buildImage(ArrayRef<Unit> program, const ImageOptions& options) {
    return ImageBuilder(program, options).run();
}

} // namespace aira
