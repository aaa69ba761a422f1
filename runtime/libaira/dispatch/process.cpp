#include "dispatch/process.hpp"

#include "client/client.hpp"
#include "client/openmp_runtime.hpp"
#include "dispatch/own_names.hpp"
#include "dispatch/placement/foresight.hpp"
#include "dispatch/surroundings.hpp"
#include "dispatch/warning.hpp"
#include "protocol/gpu_uuid.hpp"

#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <string_view>

namespace aira {
namespace {

/// Loading the driver only to learn this would cost a short program more than it runs.
const char* whyNoGpu() {
    if (access("/dev/nvidiactl", F_OK) != 0 && access("/dev/dxg", F_OK) != 0) // The second is WSL's.
        return "this machine has no GPU";
    const char* visible = secure_getenv("CUDA_VISIBLE_DEVICES");
    if (visible != nullptr && (visible[0] == '\0' || visible[0] == '-'))
        return "CUDA_VISIBLE_DEVICES hides every GPU";
    return nullptr;
}

const char* nameOf(memory::CopyCause cause) {
    switch (cause) {
    case memory::CopyCause::Launch:
        return "launch";
    case memory::CopyCause::HostTouch:
        return "host access";
    case memory::CopyCause::BringHome:
        return "launch on the CPU";
    default:
        return "eviction";
    }
}

} // namespace

Process& Process::get() {
    static auto* const process = new Process;
    return *process;
}

Process::Process() {
    std::vector<std::string> problems;
    settings_ = readSettings(secure_getenv, problems);
    if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cores_ = CPU_COUNT(&allowed);
    if (settings_.device == DeviceChoice::Auto)
        noGpu_ = whyNoGpu();
    if (settings_.hugePages && deviceKind() == DeviceKind::Cuda && mayHaveDevice())
        memory::allowHugePages();

    // The program may change folder before these are used.
    for (std::string* path : {&settings_.historyFolder, &settings_.goalFile}) {
        if (path->empty() || path->front() == '/')
            continue;
        const std::unique_ptr<char, void (*)(void*)> current(get_current_dir_name(), std::free);
        path->insert(0, current ? std::string(current.get()) + '/' : "");
    }
    if (!settings_.traceFile.empty()) {
        if (const auto opened = trace_.open(settings_.traceFile); !opened)
            problems.push_back("AIRA_TRACE: cannot write " + settings_.traceFile + ": " + opened.error());
    }
    for (const std::string& problem : problems)
        warn(problem);
}

const placement::History* Process::history() {
    const placement::History* known = history_;
    if (known != nullptr || settings_.historyFolder.empty())
        return known;
    auto fresh = std::make_unique<const placement::History>(settings_.historyFolder, describeHardware());
    return history_.compare_exchange_strong(known, fresh.get()) ? fresh.release() : known;
}

void Process::noteHistoryTrouble(const std::string& problem, bool writing) {
    if ((!writing || secure_getenv("AIRA_HISTORY") != nullptr) && !warnedOfHistory_.exchange(true))
        warn("AIRA_HISTORY: " + problem);
}

placement::StartTimes Process::loadStartTimes() {
    const auto times = history() != nullptr ? placement::StartTimes::load(*history()) : placement::StartTimes();
    if (!times)
        noteHistoryTrouble(times.error(), false);
    return times.value_or(placement::StartTimes());
}

double Process::openSeconds() {
    if (openSeconds_.load(std::memory_order_relaxed) == 0)
        openSeconds_ = loadStartTimes().expected(static_cast<double>(std::time(nullptr)));
    return openSeconds_.load(std::memory_order_relaxed);
}

void Process::saveOpenSeconds() {
    if (memory::secondsToOpenGpu() == 0 || client::wasContended() || get().history() == nullptr)
        return;
    placement::StartTimes times = get().loadStartTimes();
    times.add(memory::secondsToOpenGpu(), static_cast<double>(std::time(nullptr)));
    if (const auto saved = times.save(*get().history()); !saved)
        get().noteHistoryTrouble(saved.error(), true);
}

bool Process::teamSpins(int threads) const {
    return !client::openMpWaitsPassively() && threads <= cores_ && !client::wasContended();
}

DeviceKind Process::deviceKind() const {
    return settings_.device == DeviceChoice::Emu ? DeviceKind::Emu : DeviceKind::Cuda;
}

const char* Process::forcedReason() const {
    switch (settings_.device) {
    case DeviceChoice::Cpu:
        return "forced by AIRA_DEVICE=cpu";
    case DeviceChoice::Gpu:
        return settings_.split ? "forced by AIRA_DEVICE=cpu+gpu" : "forced by AIRA_DEVICE=gpu";
    case DeviceChoice::Emu:
        return settings_.split ? "forced by AIRA_DEVICE=cpu+emu" : "forced by AIRA_DEVICE=emu";
    default:
        return "";
    }
}

bool Process::mayHaveDevice() const {
    return settings_.device != DeviceChoice::Cpu && noGpu_ == nullptr &&
           memory::deviceState() != memory::DeviceState::Absent;
}

const char* Process::deviceProblem() {
    if (settings_.device == DeviceChoice::Cpu)
        return forcedReason();
    if (noGpu_ != nullptr)
        return noGpu_;
    const std::string* known = problem_;
    if (known == nullptr) {
        auto problem = std::make_unique<const std::string>(
            (settings_.device == DeviceChoice::Emu ? "no emulated device: " : "no GPU: ") + memory::deviceProblem());
        if (problem_.compare_exchange_strong(known, problem.get())) {
            known = problem.release();
            warnIfForced("there is " + *known);
        }
    }
    return known->c_str();
}

void Process::warnIfForced(std::string_view problem) const {
    if (settings_.device != DeviceChoice::Auto)
        warn(std::string("AIRA_DEVICE=") + deviceName() + ", but " + std::string(problem) + "; running on the CPU");
}

bool Process::configureDevice() {
    std::call_once(configured_, [&] {
        memory::configure({settings_.deviceMemory, protocol::formatUuid(client::terms().gpu), settings_.wiredMemory,
                           settings_.quickExit, onCopy, client::startingGpu, onFusion});
        if (const char* name = deviceKind() == DeviceKind::Cuda ? nameTakenFromDriver() : nullptr) {
            static const auto* const problem = new std::string(std::string("the program defines its own '") + name +
                                                               "', which the GPU's driver would call by mistake");
            noGpu_ = problem->c_str();
            warnIfForced(*problem);
        }
    });
    return noGpu_ == nullptr;
}

bool Process::openDevice() {
    if (memory::deviceState() != memory::DeviceState::Ready &&
        (!configureDevice() || memory::openDevice(deviceKind()) != memory::DeviceState::Ready)) {
        deviceProblem();
        return false;
    }
    if (!announced_.load(std::memory_order_relaxed) && !announced_.exchange(true) && deviceKind() == DeviceKind::Cuda)
        client::openedGpu(protocol::parseUuid(memory::deviceInfo().uuid).value_or(client::GpuUuid{}));
    return true;
}

void Process::openDeviceInBackground() {
    if (configureDevice())
        memory::openDeviceInBackground(deviceKind());
}

std::optional<PullBack> Process::takePullBack() {
    if (!hasPullBack())
        return std::nullopt;
    return PullBack{pulledObject_, pullBackSeconds_.exchange(0)};
}

void Process::onFusion(int launches) {
    if (Trace& trace = get().trace_; trace.enabled())
        trace.write(FusionEvent{launches, memory::now()});
}

void Process::onCopy(const memory::Copy& copy) {
    Process& process = get();
    ++process.copyCount_;
    if (copy.cause == memory::CopyCause::HostTouch || copy.cause == memory::CopyCause::BringHome) {
        process.pulledObject_ = copy.object;
        process.pullBackSeconds_ += copy.seconds + placement::kFaultSeconds;
    }
    if (process.trace_.enabled())
        process.trace_.write(CopyEvent{copy.toDevice, nameOf(copy.cause), copy.bytes, memory::now() - copy.seconds,
                                       copy.seconds, copy.instruction, copy.wired});
}

} // namespace aira
