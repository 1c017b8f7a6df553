#include "core/import/chrome_event.h"

// The trace.json.gz of JAX and TensorFlow. Its events have no category: what they are follows from the names
// of their tracks, which come first.
namespace overlapse::import {
namespace {

/// The value after "KEY:" in text such as "regs:168 grid:64,2,1".
std::string_view detail(std::string_view details, std::string_view key) {
  for (const std::string_view pair : split(details, ' ')) {
    if (pair.starts_with(key) && pair.substr(key.size()).starts_with(':')) return pair.substr(key.size() + 1);
  }
  return {};
}

/// The whole number right after `marker`.
Number numberAfter(std::string_view text, std::string_view marker) {
  const auto at = text.find(marker);
  if (at == std::string_view::npos) return std::nullopt;
  text.remove_prefix(at + marker.size());
  return scaledDecimal(text.substr(0, text.find_first_not_of("0123456789")), 1);
}

std::optional<Dim3> dimInText(std::string_view text) {
  auto axes = split(text, ',');
  axes.resize(3);
  return dimOf(scaledDecimal(axes[0], 1), scaledDecimal(axes[1], 1), scaledDecimal(axes[2], 1));
}

class XlaReader : public ChromeReader {
public:
  explicit XlaReader(Builder& out) : out_(&out) {}

  void add(const ChromeEvent& event, const XlaArguments& xla) override {
    if (event.phase == "M") nameTrack(event, xla.trackName);
    if (event.phase != "X" || !event.category.empty()) return;
    if (const auto device = devices_.find(event.pid); device != devices_.end()) {
      // The GPU's other tracks, such as Steps, are worked out from these.
      const auto stream = streams_.find({event.pid, event.thread});
      if (stream != streams_.end() && xla.correlation) {
        addOperation(event, xla, {0, device->second, idOf(numberAfter(xla.context, "$$")), stream->second});
      }
    } else if (hosts_.contains(event.pid) && xla.correlation) {
      addHostSpan(out_->records().calls, event, callName(event, xla), xla.correlation);
    } else if (hosts_.contains(event.pid) && xla.isStep) {
      addHostSpan(out_->records().ranges, event, event.name, {});
    }
  }

  void finish() override {
    if (devices_.empty() && hosts_.empty()) return;
    out_->capture().source = "the profiler of JAX or TensorFlow";
    out_->capture().notes.push_back({Severity::Info,
                                     "This profiler records only launches, copies and some syncs, so other "
                                     "calls look like the host's own work."});
  }

private:
  void nameTrack(const ChromeEvent& event, std::string_view name) {
    if (event.name == "process_name") {
      if (const Number device = numberAfter(name, "/device:GPU:")) devices_[event.pid] = idOf(device);
      if (name.find("/host:") != std::string_view::npos) hosts_.insert(event.pid);
    } else if (event.name == "thread_name") {
      if (const Number stream = numberAfter(name, "Stream #")) {
        streams_[{event.pid, event.thread}] = idOf(stream);
      }
      if (!name.starts_with("Host Threads")) {
        threadNames_[{event.pid, event.thread}] = name.substr(0, name.find('/'));
      }
    }
  }

  /// The file names a launch after its kernel, and does not say which call it was.
  static std::string_view callName(const ChromeEvent& event, const XlaArguments& xla) {
    if (isApiCall(event.name)) return event.name.substr(0, event.name.find(' '));
    if (event.name.starts_with("Memset")) return "Memset call";
    if (event.name.starts_with("Memcpy") || !xla.transferDetails.empty()) return "Memcpy call";
    return trimmed(event.name) == "??" || event.name.starts_with("Memory") ? "Other call" : "Kernel launch";
  }

  void addHostSpan(Spans<HostSpan>& spans, const ChromeEvent& event, std::string_view name,
                   Number correlation) {
    const ThreadId thread = out_->thread(0, static_cast<std::uint32_t>(event.thread.value_or(0)));
    const auto threadName = threadNames_.find({event.pid, event.thread});
    if (threadName != threadNames_.end()) {
      out_->records().threads[thread].name = out_->name(threadName->second);
    }
    out_->addHostSpan(spans, event.start, event.end(),
                      {thread, out_->name(name), Correlation{idOf(correlation)}});
  }

  void addOperation(const ChromeEvent& event, const XlaArguments& xla, Builder::Place place) {
    const auto count = [](std::string_view details, std::string_view key) {
      return scaledDecimal(detail(details, key), 1);
    };
    const std::string_view transfer = xla.transferDetails;
    const std::string_view kernel = xla.kernelDetails;
    Shape shape;
    if (event.name.starts_with("Memset") && kernel.empty()) {
      shape = {.kind = OperationKind::Memset,
               .bytes = narrowed<std::uint64_t>(count(transfer, "num_bytes")),
               .destination = memoryKindIn(detail(transfer, "kind"))};
    } else if (event.name.starts_with("Memcpy") && kernel.empty()) {
      const Number bytes = count(transfer, "size");
      shape = {.kind = OperationKind::Copy,
               .bytes = narrowed<std::uint64_t>(bytes ? bytes : count(transfer, "num_bytes")),
               .direction = directionIn(event.name),
               .source = memoryKindIn(detail(transfer, "kind_src")),
               .destination = memoryKindIn(detail(transfer, "kind_dst"))};
    } else if (event.name.starts_with("CudaGraph") && kernel.empty()) {
      shape = {.kind = OperationKind::Graph};
    } else {
      shape = {.name = out_->name(event.name),
               .grid = dimInText(detail(kernel, "grid")),
               .block = dimInText(detail(kernel, "block")),
               .registers = narrowed<std::uint32_t>(count(kernel, "regs")),
               .staticShared = narrowed<std::uint32_t>(count(kernel, "static_shared")),
               .dynamicShared = narrowed<std::uint32_t>(count(kernel, "dynamic_shared"))};
    }
    if (event.graphNode > 0) shape.graphNode = narrowed<std::uint64_t>(event.graphNode);
    out_->addOperation(event.start, event.end(), place, shape, xla.correlation);
  }

  /// The pid and the tid of an event.
  using Track = std::pair<Number, Number>;

  Builder* out_;
  std::map<Number, std::uint32_t> devices_;
  std::set<Number> hosts_;
  std::map<Track, std::uint32_t> streams_;
  std::map<Track, std::string> threadNames_;
};

}  // namespace

std::unique_ptr<ChromeReader> xlaReader(Builder& out) {
  return std::make_unique<XlaReader>(out);
}

}  // namespace overlapse::import
