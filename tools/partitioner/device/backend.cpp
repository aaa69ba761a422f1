#include "device/backend.hpp"

#include "device/entry.hpp"
#include "device/gpu_instructions.hpp"
#include "device/support.hpp"
#include "kernel/process.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>

namespace aira {

using namespace llvm;

namespace {

/// The entries of one kind, on their way to one device.
class Compilation {
public:
    Compilation(const std::string& triple, StringRef processor, StringRef features, CodeGenOptLevel level) {
        static std::once_flag initialised;
        std::call_once(initialised, [] {
            InitializeNativeTarget();
            InitializeNativeTargetAsmPrinter();
            InitializeNativeTargetAsmParser();
            LLVMInitializeNVPTXTargetInfo();
            LLVMInitializeNVPTXTarget();
            LLVMInitializeNVPTXTargetMC();
            LLVMInitializeNVPTXAsmPrinter();
        });
        std::string unused;
        machine_.reset(TargetRegistry::lookupTarget(triple, unused)
                           ->createTargetMachine(triple, processor, features, {}, Reloc::PIC_, std::nullopt, level));
    }

    /// Without `firstVariants`, it takes all entries.
    Error load(StringRef bitcode, std::optional<bool> firstVariants, StringRef skeleton) {
        if (Error error = parseBitcodeFile(MemoryBufferRef(bitcode, "kernels"), context_).moveInto(module_))
            return error;
        module_->setTargetTriple(machine_->getTargetTriple().str());
        module_->setDataLayout(machine_->createDataLayout());
        for (Function& function : *module_)
            if (function.hasFnAttribute(kEntryAttribute) &&
                (function.getFnAttributeAsParsedInteger(kEntryAttribute) != 0) != firstVariants)
                entries.push_back(&function);
        if (Error error = linkNeeded(*module_, installedFile(skeleton)))
            return error;
        inlineAll();
        return Error::success();
    }

    /// Leaves nothing but the entries. Two rounds, since the skeleton calls through pointers.
    void inlineAll() {
        for (GlobalValue& value : module_->global_values()) {
            auto* function = dyn_cast<Function>(&value);
            if (value.isDeclaration() || is_contained(entries, function))
                continue;
            value.setLinkage(GlobalValue::InternalLinkage);
            if (function != nullptr && !function->hasFnAttribute(Attribute::NoInline))
                function->addFnAttr(Attribute::AlwaysInline);
            for (const char* attribute : {"target-cpu", "target-features"})
                if (function != nullptr)
                    function->removeFnAttr(attribute);
        }
        optimise("globaldce,always-inline,function(sroa),always-inline,always-inline,globaldce");
    }

    void optimise(StringRef passes) { Pipeline(machine_.get()).run(*module_, passes); }

    std::string emit(CodeGenFileType type) {
        SmallString<0> bytes;
        raw_svector_ostream out(bytes);
        legacy::PassManager passes;
        passes.add(new TargetLibraryInfoWrapperPass(machine_->getTargetTriple()));
        machine_->addPassesToEmitFile(passes, out, nullptr, type);
        passes.run(*module_);
        return bytes.str().str();
    }

    [[nodiscard]] Module& module() const { return *module_; }

    std::vector<Function*> entries;

private:
    LLVMContext context_;
    std::unique_ptr<TargetMachine> machine_;
    std::unique_ptr<Module> module_;
};

/// A CUDA kernel that takes the parameter block by value, and calls `entry`.
Function* wrapInKernel(Function& entry) {
    LLVMContext& context = entry.getContext();
    IRBuilder<> builder(context);
    Function* kernel = Function::Create(FunctionType::get(builder.getVoidTy(), {builder.getPtrTy()}, false),
                                        GlobalValue::ExternalLinkage, "", entry.getParent());
    kernel->takeName(&entry);
    kernel->addParamAttr(0,
                         Attribute::getWithByValType(
                             context, ArrayType::get(builder.getInt64Ty(), entry.getParamDereferenceableBytes(0) / 8)));
    kernel->addParamAttr(0, Attribute::getWithAlignment(context, Align(8)));
    kernel->setConvergent();
    builder.SetInsertPoint(BasicBlock::Create(context, "", kernel));
    Value* block = builder.CreateZExt(builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_ctaid_x, {}, {}),
                                      builder.getInt64Ty());
    builder.CreateCall(&entry, {kernel->getArg(0), block});
    builder.CreateRetVoid();
    std::vector<std::pair<const char*, int>> annotations{{"kernel", 1}, {"maxntidx", kBlockThreads}};
    // Otherwise ptxas saves registers until a multiprocessor can hold all its threads, with few loads in flight each.
    if (entry.hasFnAttribute(kRoomyAttribute))
        annotations.emplace_back("minctasm", 1);
    for (const auto& [key, value] : annotations)
        entry.getParent()
            ->getOrInsertNamedMetadata("nvvm.annotations")
            ->addOperand(MDNode::get(context, {ValueAsMetadata::get(kernel), MDString::get(context, key),
                                               ConstantAsMetadata::get(builder.getInt32(value))}));
    return kernel;
}

} // namespace

Toolkit Toolkit::find() {
    std::vector<std::string> roots;
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"})
        if (const char* value = std::getenv(variable))
            roots.emplace_back(value);
    SmallString<128> real;
    if (const auto onPath = sys::findProgramByName("ptxas"); onPath && !sys::fs::real_path(*onPath, real))
        roots.push_back(sys::path::parent_path(sys::path::parent_path(real)).str());
    roots.insert(roots.end(), {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"});
    const auto first = [&](const char* file) {
        const auto root = find_if(roots, [&](const std::string& folder) { return sys::fs::exists(folder + file); });
        return root == roots.end() ? std::string() : *root + file;
    };
    return {first("/bin/ptxas"), first("/nvvm/libdevice/libdevice.10.bc")};
}

Expected<std::string> compileToPtx(StringRef bitcode, bool firstVariants, const Toolkit& toolkit) {
    Compilation compilation("nvptx64-nvidia-cuda", "sm_" + std::to_string(kPtxArchitecture), "+ptx70",
                            CodeGenOptLevel::Default);
    if (Error error = compilation.load(bitcode, firstVariants, "skeleton_cuda.bc"))
        return error;
    bool needsLibdevice = false;
    for (Function* entry : std::exchange(compilation.entries, {})) {
        const bool callsMath = callLibdevice(*entry);
        if (!callsMath || !toolkit.libdevice.empty())
            compilation.entries.push_back(wrapInKernel(*entry));
        needsLibdevice |= callsMath && !toolkit.libdevice.empty();
    }
    if (Error error = needsLibdevice ? linkNeeded(compilation.module(), toolkit.libdevice) : Error::success())
        return error;
    compilation.inlineAll();
    compilation.optimise(
        "function(nvvm-reflect,nvvm-intr-range,sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
        "loop(loop-unroll-full),sroa,infer-address-spaces,loop-mssa(loop-rotate,licm),gvn,instcombine<no-verify-"
        "fixpoint>,"
        "simplifycfg,loop(indvars),loop-unroll<O2>,sroa,instcombine<no-verify-fixpoint>,dse,adce,simplifycfg),"
        "globaldce");
    for (Function* kernel : compilation.entries)
        fuseAbsoluteDifferences(*kernel);
    return compilation.emit(CodeGenFileType::AssemblyFile);
}

Expected<std::string> assemblePtx(StringRef ptx, int architecture, const Toolkit& toolkit) {
    const TemporaryFolder folder;
    if (Error error = writeFile(folder.path("kernels.ptx"), ptx))
        return error;
    auto ran = runProgram({toolkit.ptxas, "-arch=sm_" + std::to_string(architecture), folder.path("kernels.ptx"), "-o",
                           folder.path("kernels.cubin")});
    return ran ? readFile(folder.path("kernels.cubin")) : ran.takeError();
}

Expected<std::string> compileForEmulation(StringRef bitcode, const std::string& linker) {
    Compilation compilation("x86_64-pc-linux-gnu", "x86-64", "", CodeGenOptLevel::None);
    if (Error error = compilation.load(bitcode, std::nullopt, "skeleton_emu.bc"))
        return error;
    compilation.optimise("function(sroa,early-cse,simplifycfg)");
    const TemporaryFolder folder;
    if (Error error = writeFile(folder.path("kernels.o"), compilation.emit(CodeGenFileType::ObjectFile)))
        return error;
    std::vector<std::string> words = commandWords(linker);
    words.insert(words.end(), {"-shared", "-nostdlib", "-s", "-Wl,-z,noseparate-code", folder.path("kernels.o"), "-o",
                               folder.path("kernels.so"), "-l:libm.so.6", "-lgcc"});
    auto ran = runProgram(words);
    return ran ? readFile(folder.path("kernels.so")) : ran.takeError();
}

} // namespace aira
