/// Any trace is refused, or gives a page of valid UTF-8 that runs no script, and valid JSON for Perfetto.
#include "fuzz.hpp"
#include "report/page.hpp"
#include "report/perfetto.hpp"

#include <rapidjson/reader.h>

#include <sstream>

using namespace aira::report;

namespace {

bool isUtf8(const std::string& text) {
    rapidjson::StringStream stream(text.c_str());
    for (unsigned code = 0; stream.Tell() < text.size();) {
        if (!rapidjson::UTF8<>::Decode(stream, &code))
            return false;
    }
    return true;
}

bool isJson(const std::string& text) {
    rapidjson::StringStream stream(text.c_str());
    rapidjson::BaseReaderHandler<> ignore;
    return !rapidjson::Reader().Parse(stream, ignore).IsError();
}

} // namespace

void fuzz(std::string_view bytes) {
    std::istringstream first{std::string(bytes)};
    std::istringstream second{std::string(bytes)};
    const auto summary = summarise(first);
    const auto perfetto = convertForPerfetto(second);
    REQUIRE(summary.has_value() == perfetto.has_value());
    if (!summary)
        return;
    const std::string page = formatPage(*summary, "trace");
    REQUIRE(isUtf8(page) && page.find("<script") == page.npos);
    REQUIRE(isUtf8(perfetto->json) && isJson(perfetto->json));
}
