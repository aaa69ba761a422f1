#include "kernel/clang_flags.hpp"

#include <clang/Driver/Options.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/Path.h>

#include <array>

namespace aira {
namespace {

namespace options = clang::driver::options;

/// Flags that change what the source means, and that Clang implements as GCC does.
constexpr std::array kKept{
    options::OPT_D,
    options::OPT_U,
    options::OPT_I_Group,
    options::OPT_clang_i_Group,
    options::OPT_Wp_COMMA,
    options::OPT_std_EQ,
    options::OPT_stdlib_EQ,
    options::OPT_ansi,
    options::OPT_x,
    options::OPT__sysroot_EQ,
    options::OPT_nostdinc,
    options::OPT_nostdincxx,
    options::OPT_pthread,
    options::OPT_trigraphs,
    options::OPT_march_EQ,
    options::OPT_m_x86_Features_Group,
    options::OPT_mms_bitfields,
    options::OPT_funsigned_char,
    options::OPT_fno_signed_char,
    options::OPT_fsigned_char,
    options::OPT_fwrapv,
    options::OPT_fno_strict_overflow,
    options::OPT_fstrict_aliasing,
    options::OPT_fno_strict_aliasing,
    options::OPT_fshort_enums,
    options::OPT_fshort_wchar,
    options::OPT_fpack_struct,
    options::OPT_fpack_struct_EQ,
    options::OPT_fno_exceptions,
    options::OPT_fno_rtti,
    options::OPT_fgnu89_inline,
    options::OPT_fms_extensions,
    options::OPT_fchar8__t,
    options::OPT_fno_char8__t,
    options::OPT_fno_builtin,
    options::OPT_ffreestanding,
    options::OPT_fmacro_prefix_map_EQ,
};

/// Beginnings of flags that change arithmetic, layout or side effects in ways that device code would not follow.
constexpr std::array kUnmatched{
    "-m32",
    "-mx32",
    "-mfpmath=387",
    "-mlong-double-",
    "-malign-double",
    "-fsingle-precision-constant",
    "-fsso-struct",
    "-funsigned-bitfields",
    "-fno-signed-bitfields",
    "-ftrapv",
    "-fexec-charset",
    "-finput-charset",
    "-finstrument-functions",
    "-fprofile-arcs",
    "-fprofile-generate",
    "--coverage",
};

} // namespace

ClangFlags translateFlags(llvm::ArrayRef<std::string> flags, const HostCompiler& host) {
    ClangFlags result;
    // The optimiser needs inline bodies and type information whatever the user's level, but a program built below
    // -O2 may never have obeyed the aliasing rules.
    result.arguments = {"-O2", "-fopenmp", "-Wno-everything", "-fno-math-errno", "-gline-tables-only"};
    const auto lastWith = [&](llvm::StringRef prefix) {
        const auto flag = llvm::find_if(llvm::reverse(flags), [&](llvm::StringRef f) { return f.starts_with(prefix); });
        return flag == flags.rend() ? llvm::StringRef() : llvm::StringRef(*flag);
    };
    if (!llvm::is_contained({"-O2", "-O3", "-Os", "-Ofast"}, lastWith("-O")))
        result.arguments.emplace_back("-fno-strict-aliasing");
    if (!host.isClang() && !host.ompHeader.empty()) {
        const llvm::StringRef installation = llvm::sys::path::parent_path(llvm::sys::path::parent_path(host.ompHeader));
        result.arguments.push_back("--gcc-install-dir=" + installation.str());
    }

    std::vector<const char*> words;
    for (const std::string& flag : flags) {
        words.push_back(flag.c_str());
        if (llvm::any_of(kUnmatched, [&](const char* prefix) { return flag.starts_with(prefix); }))
            result.unmatched = flag;
    }
    unsigned missingIndex = 0;
    unsigned missingCount = 0;
    const auto parsed = clang::driver::getDriverOptTable().ParseArgs(words, missingIndex, missingCount,
                                                                     llvm::opt::Visibility(options::ClangOption));
    for (const llvm::opt::Arg* argument : parsed) {
        if (llvm::none_of(kKept, [&](auto kept) { return argument->getOption().matches(kept); }))
            continue;
        llvm::opt::ArgStringList rendered;
        argument->render(parsed, rendered);
        if (!llvm::StringRef(rendered.front()).starts_with("-Wp,-M"))
            result.arguments.insert(result.arguments.end(), rendered.begin(), rendered.end());
    }

    const llvm::StringRef standard = lastWith("-std=");
    const bool isoC = !host.isClang() && (standard.starts_with("-std=c") || llvm::is_contained(flags, "-ansi")) &&
                      !standard.contains("++");
    const llvm::StringRef contraction = lastWith("-ffp-contract=");
    result.contracts = contraction.empty() ? !isoC : contraction.ends_with("fast");
    result.sanitized = !lastWith("-fsanitize=").empty();
    return result;
}

} // namespace aira
