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

class ImageBuilder {
public:
    ImageBuilder(ArrayRef<Unit> program, const ImageOptions& options)
        : program_(program), options_(options), lowered_(program.size()), modules_(2 * program.size()) {}

    Expected<Image> run() {
        for (size_t index = 0; index < program_.size(); ++index)
            if (!program_[index].kernels.empty())
                pool_.async([this, index] { lower(index); });
        pool_.wait();
        if (!errors_.empty())
            return createStringError(errors_.front());
        for (size_t index = 0; index < program_.size(); ++index)
            collect(index);
        numberGlobals();
        return std::move(image_);
    }

private:
    void lower(size_t index) {
        if (Error error = lowerUnit(program_[index], program_).moveInto(lowered_[index])) {
            const std::scoped_lock lock(mutex_);
            errors_.push_back(toString(std::move(error)));
            return;
        }
        for (const int variant : {0, 1})
            if (options_.withCode && hasCode(index, variant))
                compile(lowered_[index].bitcode, variant == 0, modules_[2 * index + variant]);
    }

    [[nodiscard]] bool hasCode(size_t index, int variant) const {
        return any_of(lowered_[index].kernels, [&](const KernelImage& kernel) { return kernel.hasCodeIn(variant); });
    }

    void compile(StringRef bitcode, bool first, ModuleImage& module) {
        pool_.async([this, bitcode, first, &module] {
            const std::string ptx =
                add(module, AIRA_CODE_PTX, kPtxArchitecture, compileToPtx(bitcode, first, toolkit_));
            for (const int architecture : options_.architectures)
                if (first && !ptx.empty() && !toolkit_.ptxas.empty())
                    pool_.async([this, ptx, architecture, &module] {
                        add(module, AIRA_CODE_CUBIN, architecture, assemblePtx(ptx, architecture, toolkit_));
                    });
        });
        pool_.async([this, bitcode, first, &module] {
            add(module, AIRA_CODE_EMU, 0, compileForEmulation(bitcode, first, options_.hostCompiler));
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

    void collect(size_t index) {
        const Unit& unit = program_[index];
        image_.flags |= unit.unprotected ? AIRA_IMAGE_NO_PROTECTION : 0;
        std::array<std::int32_t, 2> numbers{};
        for (const int variant : {0, 1}) {
            ModuleImage& module = modules_[2 * index + variant];
            numbers.at(variant) = static_cast<std::int32_t>(image_.modules.size());
            module.name = sys::path::filename(unit.source).str() + (variant == 0 ? "" : ".plain");
            sort(module.codes, [](const Code& a, const Code& b) {
                return std::tie(a.kind, a.architecture) < std::tie(b.kind, b.architecture);
            });
            if (hasCode(index, variant))
                image_.modules.push_back(std::move(module));
        }
        for (KernelImage& kernel : lowered_[index].kernels) {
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
    std::vector<LoweredUnit> lowered_;
    std::vector<ModuleImage> modules_;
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
