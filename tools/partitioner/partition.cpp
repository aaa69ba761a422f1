#include "partition.hpp"

#include "choose_versions.hpp"
#include "device/pack_unit.hpp"
#include "device/profile.hpp"
#include "device/support.hpp"
#include "emit/component_source.hpp"
#include "emit/device_source.hpp"
#include "emit/flatten.hpp"
#include "emit/host_source.hpp"
#include "emit/shield.hpp"
#include "kernel/process.hpp"
#include "kernel/vla_casts.hpp"
#include "plan/dialect.hpp"
#include "plan/instances.hpp"
#include "plan/static_names.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/xxhash.h>

namespace aira {

using namespace llvm;

char PragmaError::ID = 0;

namespace {

constexpr std::uint64_t kMaxSourceBytes = std::uint64_t{256} << 20;
constexpr int kMaxRewrites = 4;

Expected<std::string> readSource(const std::string& path) {
    if (std::uint64_t size = 0; !sys::fs::file_size(path, size) && size > kMaxSourceBytes)
        return createStringError("'" + path + "' is larger than the limit of 256 MiB");
    auto text = readFile(path);
    if (text && text->starts_with("\xEF\xBB\xBF"))
        text->erase(0, 3);
    return text;
}

/// The same for the same file, text and flags, so that builds are reproducible.
std::string unitId(const SourceFile& file, const std::string& text) {
    return utohexstr(xxh3_64bits(absolutePath(file.path) + '\0' + join(file.flags, " ") + '\0' + text), true, 16);
}

std::string hostCompilerOf(const SourceFile& file, const PartitionOptions& options) {
    return options.hostCompiler.empty() ? defaultHostCompiler(sys::path::extension(file.path) != ".c")
                                        : options.hostCompiler;
}

bool isCxx(const SourceFile& file, bool cxxDriver) {
    StringRef language;
    for (size_t at = 0; at < file.flags.size(); ++at)
        if (StringRef flag = file.flags[at]; flag.consume_front("-x"))
            language = flag.empty() && at + 1 < file.flags.size() ? StringRef(file.flags[at + 1]) : flag;
    if (language.empty() || language == "none")
        return cxxDriver || sys::path::extension(file.path) != ".c";
    return language.contains("++");
}

HostCode hostCodeOf(const HostCompiler& host, ArrayRef<std::string> flags) {
    const auto last = find_if(reverse(flags), [](StringRef flag) { return flag.starts_with("-O"); });
    const StringRef level = last != flags.rend() ? StringRef(*last) : "";
    // At -O2, GCC vectorises only loops whose length it knows.
    const bool vectorises = level == "-O3" || level == "-Ofast" || (host.isClang() && level == "-O2") ||
                            is_contained(flags, "-ftree-vectorize");
    const unsigned bytes = host.defines("__AVX__") ? 32 : 16;
    return {host.defines("__OPTIMIZE__"), host.defines("__FAST_MATH__"), vectorises ? bytes : 0};
}

/// With `profiled`, it reads the file as the serial build that wrote the profile did.
Expected<Parser> makeParser(const SourceFile& file, const PartitionOptions& options, Unit& unit, std::string& unmatched,
                            bool profiled = false) {
    const std::string command = hostCompilerOf(file, options);
    const bool cxxDriver = StringRef(command).contains("++");
    auto host = probeHostCompiler(command, file.flags, isCxx(file, cxxDriver));
    if (!host)
        return host.takeError();
    ClangFlags flags = translateFlags(file.flags, *host);
    flags.arguments.insert(flags.arguments.end(),
                           {flags.contracts && !options.strict ? "-ffp-contract=fast" : "-ffp-contract=off",
                            "-idirafter", installedFile("../../include")});
    if (profiled) {
        flags.arguments.insert(flags.arguments.end(), {"-fno-openmp", "-fprofile-instr-use=" + options.profile});
        host->macros.erase("_OPENMP");
    }
    unit.source = file.path;
    unit.strict = options.strict;
    unit.hostFuses = flags.contracts && host->defines("__FMA__");
    unit.host = hostCodeOf(*host, file.flags);
    unit.unprotected = flags.sanitized;
    unmatched = flags.unmatched;
    return Parser::create(file.path, flags, std::move(*host), cxxDriver);
}

/// What Clang has made of one file.
struct Reading {
    std::string text; ///< Rewritten until each site is in its plain text.
    SourcePlan plan;
    std::string dialect;
    std::unique_ptr<Module> module; ///< The IR of a file without sites, which is compiled in the same run.

    /// Where GCC would differ from the IR, whichever run made it.
    std::vector<Obstacle> unportable;
    StringMap<std::string> staticNames;

    void compareWithHost(const ParsedSource& compiled, const HostCompiler& host) {
        if (host.isClang())
            return;
        unportable = findUnportable(compiled, host);
        staticNames = nameStaticsAsGcc(compiled);
    }
};

Expected<Reading> planSource(const Parser& parser, const std::string& id, const PartitionOptions& options,
                             const std::string& original, LLVMContext& context) {
    Reading reading;
    std::string tokens;
    std::string next = reading.text = original;
    const auto plan = [&](const ParsedSource& parsed, bool first) {
        SourceText spelling(parsed);
        reading.plan = planSites(parsed, spelling, id, options.versions > 0);
        if (first && !parsed.inclusions.empty() && (options.standalone || spelling.needsHeadersInlined()))
            next = inlineHeaders(parsed);
        else if (!spelling.macrosInTheWay().empty())
            next = expandMacros(parsed, spelling.macrosInTheWay());
    };

    const auto readOriginal = [&](const ParsedSource& parsed) {
        plan(parsed, true);
        tokens = next != original ? spellTokens(parsed) : "";
        reading.dialect = parser.host().isClang() ? "" : findDialect(parsed);
        if (parsed.generator != nullptr && reading.plan.sites.empty())
            reading.compareWithHost(parsed, parser.host());
    };
    if (Error error = original.find("pragma omp") == std::string::npos
                          ? parser.compile(original, context, readOriginal).moveInto(reading.module)
                          : parser.inspect(original, readOriginal))
        return error;
    if (!reading.plan.sites.empty())
        reading.module.reset();

    for (int round = 0; round < kMaxRewrites && next != reading.text && reading.plan.errors.empty(); ++round) {
        const std::string attempt = std::exchange(next, reading.text);
        consumeError(parser.inspect(attempt, [&](const ParsedSource& parsed) {
            if (spellTokens(parsed) != tokens)
                return;
            next = reading.text = attempt;
            plan(parsed, false);
        }));
    }
    if (!reading.plan.errors.empty())
        return make_error<PragmaError>(StringRef(reading.plan.errors).rtrim(), inconvertibleErrorCode());
    return reading;
}

/// The expressions in components' pragmas are only text so far. `source` has them in their places, on the pragmas'
/// lines, and differs in nothing else from a source that Clang has accepted.
Error checkComponents(const Parser& parser, const std::string& source) {
    Error error = parser.inspect(source, nullptr);
    if (!error)
        return error;
    static const Regex diagnostic("^(.*:[0-9]+):[0-9]+: error: (.*)$");
    const std::string messages = toString(std::move(error));
    std::string errors;
    for (const StringRef line : split(messages, '\n'))
        if (SmallVector<StringRef> parts; diagnostic.match(line, &parts))
            errors += (parts[1] + ":1: error: #pragma aira: " + parts[2] + "\n").str();
    return make_error<PragmaError>(StringRef(errors.empty() ? messages : errors).rtrim(), inconvertibleErrorCode());
}

} // namespace

std::string defaultHostCompiler(bool cxx) {
    const char* chosen = std::getenv(cxx ? "AIRA_CXX" : "AIRA_CC");
    if (chosen != nullptr && *chosen != '\0')
        return chosen;
    return cxx ? "c++" : "cc";
}

Expected<Partition> partition(const SourceFile& file, const PartitionOptions& options) {
    if (const std::error_code problem =
            file.folder.empty() ? std::error_code() : sys::fs::set_current_path(file.folder))
        return createStringError("cannot enter '" + file.folder + "': " + problem.message());
    auto original = readSource(file.path);
    if (!original)
        return original.takeError();
    Partition result;
    std::string unmatched;
    auto parser = makeParser(file, options, result.unit, unmatched);
    if (!parser)
        return parser.takeError();
    result.cxx = parser->isCxx();
    result.original = *original;

    const std::string id = unitId(file, *original);
    LLVMContext context;
    auto reading = planSource(*parser, id, options, *original, context);
    if (!reading && result.cxx && !parser->host().isClang()) {
        if (std::string named = nameVlaCasts(*original); named != *original) {
            consumeError(reading.takeError());
            *original = std::move(named);
            reading = planSource(*parser, id, options, *original, context);
        }
    }
    if (!reading)
        return reading.takeError();
    const std::string& text = reading->text;
    SourcePlan& plan = reading->plan;
    std::unique_ptr<Module>& module = reading->module;
    for (Site& site : plan.sites) {
        if (!unmatched.empty() && !site.plan.obstacle)
            site.plan.obstacle = Obstacle{Cause::Flag, unmatched, site.plan.where, {}};
        if (!reading->dialect.empty() && !site.plan.obstacle)
            site.plan.obstacle = Obstacle{Cause::Dialect, reading->dialect, site.plan.where, {}};
        result.unit.kernels.push_back(site.plan);
    }
    if (result.unit.unprotected)
        plan.stackArrays.clear();
    if (options.versions > 0)
        result.versionNotes = chooseVersions(plan, parser->host(), {options.versions, options.strict, file.flags});

    std::string prelude = shieldFromMacros(
        options.versions > 0 ? "#include <aira/versions.h>\n" : "#include <aira/stub.h>\n", file.flags);
    if (!plan.components.empty()) {
        prelude += shieldFromMacros("#include <aira/pragmas.h>\n", file.flags);
        TextEdits edits;
        writeComponents(plan.components, edits);
        if (Error error =
                checkComponents(*parser, prelude + "#line 1 " + quoteForC(file.path) + "\n" + edits.apply(text)))
            return error;
    }
    StringMap<std::string> instances;
    const auto inspect = [&](const ParsedSource& parsed) {
        instances = nameInstances(parsed, parser->host());
        reading->compareWithHost(parsed, parser->host());
    };
    if (module == nullptr)
        if (Error error =
                parser->compile(prelude + emitDeviceSource(file.path, text, plan, result.cxx), context, inspect)
                    .moveInto(module))
            return error;
    if (!options.profile.empty()) {
        auto serial = makeParser(file, options, result.unit, unmatched, true);
        auto profiled = serial ? serial->compile(*original, context) : serial.takeError();
        if (!profiled)
            return profiled.takeError();
        copyBranchWeights(**profiled, *module);
    }
    result.unit.unportable = reading->unportable;
    packUnit(*module, id, instances, result.unit);
    for (UnitGlobal& global : result.unit.globals)
        if (const auto renamed = reading->staticNames.find(global.aliasOf); renamed != reading->staticNames.end())
            global.aliasOf = renamed->second;
    if (!unmatched.empty() || !reading->dialect.empty())
        result.unit.functions.clear();
    const std::string aliases = emitStaticAliases(result.unit);
    const HostSourceStyle style{result.cxx, options.standalone, parser->host().defines("__FAST_MATH__")};
    result.hostSource = prelude + emitHostSource(file.path, text, plan, style) + aliases;
    result.unchanged = plan.sites.empty() && plan.airaPragmas.empty() && plan.components.empty() &&
                       plan.staticLocals.empty() && plan.stackArrays.empty() && aliases.empty();
    return result;
}

Expected<Partition> passThrough(const SourceFile& file, const PartitionOptions& options, const std::string& problem) {
    Partition result;
    if (Error error = readSource(file.path).moveInto(result.original))
        return error;
    std::vector<std::string> words = commandWords(hostCompilerOf(file, options));
    result.cxx = sys::path::extension(file.path) != ".c";
    append_range(words, file.flags);
    words.insert(words.end(), {"-fopenmp", "-fsyntax-only"});
    if (!is_contained(words, file.path))
        words.push_back(file.path);
    if (auto checked = runProgram(words); !checked)
        return checked.takeError();

    result.hostSource = "#include \"" + absolutePath(file.path) + "\"\n";
    result.unit.source = file.path;
    const Regex directive("^[ \t]*#[ \t]*pragma[ \t]+omp[ \t]+(parallel|for|sections)");
    unsigned number = 0;
    for (const StringRef line : split(result.original, '\n')) {
        const Location where{file.path, ++number, 1};
        if (!directive.match(line))
            continue;
        KernelPlan& plan = result.unit.kernels.emplace_back();
        plan.id = plan.name = kernelName(where);
        plan.where = where;
        plan.obstacle = Obstacle{Cause::Unreadable, StringRef(problem).split('\n').first.str(), where, {}};
    }
    return result;
}

} // namespace aira
