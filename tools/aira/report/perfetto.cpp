#include "report/perfetto.hpp"

#include "report/summary.hpp"

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace aira::report {
namespace {

class PerfettoWriter {
public:
    PerfettoWriter() {
        json_.SetMaxDecimalPlaces(4);
        json_.StartObject();
        json_.Key("traceEvents");
        json_.StartArray();
    }

    void add(const Event& event) {
        for (const Lane lane : lanesOf(event)) {
            const std::uint64_t track = trackFor(event, lane);
            begin("X", event.isLaunch ? event.kernel : event.cause.empty() ? "copy" : event.cause, event.pid, track);
            text("cat", event.isLaunch ? "launch" : "copy");
            microseconds("ts", event.start);
            microseconds("dur", event.seconds);
            beginArguments();
            if (event.isLaunch) {
                text("device", event.device);
                text("reason", event.reason);
                number("threads", event.threads);
            } else {
                number("bytes", event.bytes);
            }
            if (event.offset) {
                text("module", event.module);
                number("offset", *event.offset);
            }
            end();
        }
    }

    std::string finish() {
        json_.EndArray();
        json_.EndObject();
        return std::string(buffer_.GetString(), buffer_.GetSize()) + '\n';
    }

private:
    static constexpr std::size_t kMostTracksALane = 256;

    /// Slices on one track must not overlap, so threads that launch at the same time get a track each.
    std::uint64_t trackFor(const Event& event, Lane lane) {
        std::vector<Track>& tracks = tracks_[{event.pid, lane}];
        auto track = std::ranges::find_if(tracks, [&](const Track& known) { return known.end <= event.start; });
        if (track == tracks.end() && tracks.size() == kMostTracksALane) {
            track = std::ranges::min_element(tracks, {}, &Track::end);
        } else if (track == tracks.end()) {
            track = tracks.insert(track, {++latestTrack_, 0});
            begin("M", "thread_name", event.pid, track->id);
            beginArguments();
            text("name", kLaneNames.at(static_cast<std::size_t>(lane)));
            end();
        }
        track->end = event.start + event.seconds;
        return track->id;
    }

    void begin(const char* phase, std::string_view name, std::uint64_t pid, std::uint64_t track) {
        json_.StartObject();
        text("ph", phase);
        text("name", name);
        number("pid", pid);
        number("tid", track);
    }

    void beginArguments() {
        json_.Key("args");
        json_.StartObject();
    }

    void end() {
        json_.EndObject();
        json_.EndObject();
    }

    void text(const char* key, std::string_view value) {
        json_.Key(key);
        json_.String(value.empty() ? "" : value.data(), value.size());
    }

    void number(const char* key, std::uint64_t value) {
        json_.Key(key);
        json_.Uint64(value);
    }

    void microseconds(const char* key, double seconds) {
        json_.Key(key);
        json_.Double(std::round(seconds * 1e9) / 1e3);
    }

    struct Track {
        std::uint64_t id = 0;
        double end = 0;
    };

    rapidjson::StringBuffer buffer_;
    rapidjson::Writer<rapidjson::StringBuffer> json_{buffer_};
    std::map<std::pair<std::uint64_t, Lane>, std::vector<Track>> tracks_;
    std::uint64_t latestTrack_ = std::uint64_t{1}
                                 << 22; ///< Past every pid, with which a thread's id would be confused.
};

} // namespace

tl::expected<PerfettoTrace, std::string> convertForPerfetto(std::istream& trace) {
    PerfettoWriter writer;
    return readTrace(trace, [&](const Event& event) { writer.add(event); }).map([&](const Damage& damage) {
        return PerfettoTrace{writer.finish(), damage};
    });
}

} // namespace aira::report
