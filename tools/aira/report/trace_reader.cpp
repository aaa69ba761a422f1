#include "report/trace_reader.hpp"

#include <rapidjson/reader.h>

#include <vector>

namespace aira::report {
namespace {

constexpr int kTraceVersion = 1;

/// A file whose first lines are all unreadable is something else, however long it is.
constexpr std::uint64_t kLinesToFindAnEvent = 1000;

/// Keeps sums and differences finite, and conversions to integers defined.
constexpr double kLargestNumber = 0x1p62;

/// The parser encodes the second half of an escaped pair although it stands alone, and the result is not UTF-8.
bool hasSurrogate(std::string_view text) {
    for (std::size_t at = text.find('\xED'); at != text.npos; at = text.find('\xED', at + 1)) {
        if (static_cast<unsigned char>(text[at + 1]) >= 0xA0)
            return true;
    }
    return false;
}

/// Takes the fields of one line as the parser meets them, without building a tree.
class Fields : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Fields> {
public:
    Event event;
    std::string_view kind;
    std::optional<double> start;
    double version = kTraceVersion;

    // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): RapidJSON's handlers override by hiding.
    bool StartObject() { return ++depth_ > 0; }
    bool EndObject(rapidjson::SizeType /*members*/) { return --depth_ >= 0; }
    bool StartArray() { return depth_++ > 0; }
    bool EndArray(rapidjson::SizeType /*elements*/) { return --depth_ >= 0; }

    bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
        key_ = {text, size};
        return true;
    }

    bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
        if (std::string_view* field = depth_ == 1 ? textField() : nullptr)
            return !hasSurrogate(*field = {text, size});
        return true;
    }

    bool Int(int value) { return Double(value); }
    bool Uint(unsigned value) { return Double(value); }
    bool Int64(std::int64_t value) { return Double(static_cast<double>(value)); }
    bool Uint64(std::uint64_t value) { return Double(static_cast<double>(value)); }

    bool Double(double value) {
        if (depth_ != 1)
            return true;
        const bool sane = value >= 0 && value <= kLargestNumber;
        const auto whole = static_cast<std::uint64_t>(sane ? value : 0);
        if (key_ == "start")
            start = value;
        else if (key_ == "seconds")
            event.seconds = value;
        else if (key_ == "transfer_seconds")
            event.transferSeconds = value;
        else if (key_ == "pid")
            event.pid = whole;
        else if (key_ == "threads")
            event.threads = whole;
        else if (key_ == "bytes")
            event.bytes = whole;
        else if (key_ == "offset")
            event.offset = whole;
        else if (key_ == "version")
            version = value;
        else
            return true;
        return sane;
    }
    // NOLINTEND(bugprone-derived-method-shadowing-base-method)

private:
    std::string_view* textField() {
        return key_ == "event"    ? &kind
               : key_ == "kernel" ? &event.kernel
               : key_ == "device" ? &event.device
               : key_ == "reason" ? &event.reason
               : key_ == "to"     ? &event.to
               : key_ == "cause"  ? &event.cause
               : key_ == "module" ? &event.module
                                  : nullptr;
    }

    int depth_ = 0;
    std::string_view key_;
};

bool isWhole(const Fields& fields) {
    if (fields.kind == "launch")
        return !fields.event.kernel.empty() && !fields.event.device.empty();
    if (fields.kind == "copy")
        return fields.event.to == "device" || fields.event.to == "host";
    return !fields.kind.empty();
}

} // namespace

std::string Damage::describe() const {
    std::string text = cutShort ? "The trace is cut short in the middle of an event." : "";
    if (lines > 0)
        text += (cutShort ? " " : "") + std::string("Unreadable lines are left out: ") + std::to_string(lines) +
                ", the first being line " + std::to_string(firstLine) + ".";
    return text;
}

tl::expected<Damage, std::string> readTrace(std::istream& trace, const std::function<void(const Event&)>& onEvent) {
    constexpr unsigned kParsing =
        rapidjson::kParseInsituFlag | rapidjson::kParseIterativeFlag | rapidjson::kParseValidateEncodingFlag;
    constexpr std::size_t kSlack = 8; // The parser may look past the end of a broken UTF-8 sequence.
    std::vector<char> buffer(kLongestTraceLine + kSlack);
    rapidjson::Reader reader;
    Damage damage;
    bool anyEvent = false;
    double latestEnd = 0;

    std::uint64_t number = 1;
    for (; trace.getline(buffer.data(), kLongestTraceLine + 1); ++number) {
        std::string_view line = buffer.data();
        if (line.starts_with("\xEF\xBB\xBF"))
            line.remove_prefix(3);
        if (line.find_first_not_of(" \t\r") == std::string_view::npos && std::ssize(line) + 4 >= trace.gcount())
            continue;

        const bool beginsAsEvent = line.starts_with("{\"event\""); // Parsing changes the line.
        Fields fields;
        rapidjson::InsituStringStream stream(buffer.data() + (line.data() - buffer.data()));
        const bool parsed = !reader.Parse<kParsing>(stream, fields).IsError();
        if (parsed && !fields.kind.empty() && fields.version > kTraceVersion)
            return tl::make_unexpected("line " + std::to_string(number) + " is from a later version of AIRA");
        if (!parsed || !isWhole(fields)) {
            if (trace.eof() && (anyEvent || (number == 1 && beginsAsEvent)))
                damage.cutShort = true;
            else if (damage.lines++ == 0)
                damage.firstLine = number;
            if (!anyEvent && damage.lines == kLinesToFindAnEvent)
                break;
            continue;
        }

        anyEvent = true;
        fields.event.isLaunch = fields.kind == "launch";
        if (!fields.event.isLaunch && fields.kind != "copy")
            continue;
        fields.event.start = fields.start.value_or(latestEnd);
        latestEnd = fields.event.start + fields.event.seconds;
        onEvent(fields.event);
    }

    if (trace.bad())
        return tl::make_unexpected("cannot read it");
    if (trace.fail() && !trace.eof())
        return tl::make_unexpected("line " + std::to_string(number) + " is longer than the limit of 1 MiB");
    if (!anyEvent && damage.lines > 0)
        return tl::make_unexpected("not a trace: AIRA_TRACE writes one JSON object a line, each with an \"event\"");
    return damage;
}

} // namespace aira::report
