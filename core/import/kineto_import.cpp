#include <algorithm>
#include <deque>
#include <set>

#include "core/import/kineto_frames.h"

namespace overlapse::import {
namespace {

/// From a name such as "Memcpy HtoD (Pageable -> Device)", or our own "Memcpy HtoD (pinned)".
Shape copyShape(const ChromeEvent& event) {
  Shape shape{.kind = OperationKind::Copy,
              .bytes = narrowed<std::uint64_t>(event.bytes),
              .direction = directionIn(event.name)};
  if (const auto arrow = event.name.find("->"); arrow != std::string_view::npos) {
    shape.source = memoryKindIn(event.name.substr(0, arrow));
    shape.destination = memoryKindIn(event.name.substr(arrow));
  } else {
    (shape.direction == CopyDirection::DeviceToHost ? shape.destination : shape.source) =
        memoryKindIn(event.name);
  }
  return shape;
}

class KinetoReader : public ChromeReader {
public:
  explicit KinetoReader(Builder& out) : out_(&out), frames_(out) {}

  void add(const ChromeEvent& e, const XlaArguments& /*xla*/) override {
    if (e.phase != "X") return;
    if (e.is(
            {"kernel", "Kernel", "gpu_memcpy", "Memcpy", "gpu_memset", "Memset", "gpu_graph", "cuda_sync"})) {
      keep(e);
    } else if (e.is({"gpu_migration"})) {
      out_->addMigration(e.start, e.end(), e.place(), directionIn(e.name), e.bytes);
    } else if (e.is({"cuda_runtime", "cuda_driver", "Runtime"})) {
      addHostSpan(out_->records().calls, e);
      calls_.push_back({e.correlation, e.start, e.pid});
    } else if (e.is({"user_annotation"}) || (e.is({"Operator", "cpu_op"}) && isOldAnnotation(e.name))) {
      addHostSpan(out_->records().ranges, e);
      if (e.name.starts_with("enumerate(DataLoader)")) frames_.addOperator(e, threadOf(e));
    } else if (e.is({"Operator", "cpu_op"})) {
      frames_.addOperator(e, threadOf(e));
    } else if (e.is({"python_function"})) {
      frames_.addPython(e, threadOf(e));
    } else if (e.is({"overhead"})) {
      addHostSpan(out_->records().overheads, e);
    }
  }

  /// The GPU's events do not name their process. It is that of the latest call before them with their
  /// correlation id.
  void finish() override {
    std::move(frames_).finish();
    std::ranges::sort(calls_);
    std::map<Number, Number> processOfDevice;
    for (ChromeEvent& e : onGpu_) {
      // CUPTI leaves times that it did not get at 0. Our own export, which names the process, counts from
      // there.
      if (e.start == 0 && !e.process) e.start.reset();
      auto call = std::ranges::upper_bound(
          calls_, Call{e.correlation, e.start, std::numeric_limits<std::int64_t>::max()});
      if (call != calls_.begin() && (call - 1)->at(0) == e.correlation) --call;
      if (!e.process && call != calls_.end() && call->at(0) == e.correlation) e.process = call->at(2);
      if (e.process) processOfDevice[e.device] = e.process;
    }
    for (; !onGpu_.empty(); onGpu_.pop_front()) {
      out_->watch().throwIfStopped();
      ChromeEvent& e = onGpu_.front();
      if (!e.process) e.process = processOfDevice[e.device];
      addFromGpu(e);
    }
  }

private:
  /// Correlation id, start and process.
  using Call = std::array<Number, 3>;

  /// An event's words last only as long as its slice of the file.
  void keep(ChromeEvent e) {
    for (std::string_view* word : {&e.phase, &e.category, &e.name, &e.group, &e.domain}) {
      const auto known = words_.find(*word);
      *word = known == words_.end() ? *words_.emplace(*word).first : *known;
    }
    onGpu_.push_back(e);
  }

  void addFromGpu(const ChromeEvent& e) {
    if (e.is({"kernel", "Kernel"})) {
      // The file has one figure for static and dynamic shared memory together.
      addOperation(e, {OperationKind::Kernel,
                       out_->name(e.name),
                       e.grid,
                       e.block,
                       narrowed<std::uint32_t>(e.registers),
                       narrowed<std::uint32_t>(e.shared),
                       {},
                       narrowed<std::uint64_t>(e.bytes)});
    } else if (e.is({"gpu_memcpy", "Memcpy"})) {
      addOperation(e, copyShape(e));
    } else if (e.is({"gpu_memset", "Memset"})) {
      addOperation(e, {.kind = OperationKind::Memset,
                       .bytes = narrowed<std::uint64_t>(e.bytes),
                       .destination = memoryKindIn(e.name)});
    } else if (e.is({"gpu_graph"})) {
      addOperation(e, {.kind = OperationKind::Graph});
    } else {
      addSync(e);
    }
  }

  /// Old files keep annotations among the operators. PyTorch's own, such as ProfilerStep#3, can be told by
  /// their #.
  static bool isOldAnnotation(std::string_view name) { return name.find('#') != std::string_view::npos; }

  void addOperation(const ChromeEvent& e, Shape shape) {
    if (e.graphNode > 0) shape.graphNode = narrowed<std::uint64_t>(e.graphNode);
    if (!e.group.empty()) shape.group = out_->name(e.group);
    shape.groupSize = narrowed<std::uint32_t>(e.groupSize);
    shape.copies = narrowed<std::uint32_t>(e.copies);
    out_->addOperation(e.start, e.end(), e.place(), shape, e.correlation, e.channel);
  }

  ThreadId threadOf(const ChromeEvent& e) {
    return out_->thread(idOf(e.pid), static_cast<std::uint32_t>(e.ownThread.value_or(e.thread.value_or(0))));
  }

  void addHostSpan(Spans<HostSpan>& spans, const ChromeEvent& e) {
    out_->addHostSpan(spans, e.start, e.end(),
                      {.thread = threadOf(e),
                       .name = out_->name(e.name),
                       .correlation = Correlation{idOf(e.correlation)},
                       .domain = e.domain.empty() ? NameId::None : out_->name(e.domain)});
  }

  /// The file has no event records, but a wait names the call that made its own.
  void addSync(const ChromeEvent& e) {
    static const std::map<std::string_view, SyncKind> kKinds{{"Stream Wait Event", SyncKind::StreamWaitEvent},
                                                             {"Event Sync", SyncKind::EventSync},
                                                             {"Stream Sync", SyncKind::StreamSync},
                                                             {"Context Sync", SyncKind::DeviceSync}};
    const auto kind = kKinds.find(e.name);
    if (kind == kKinds.end()) return;
    const Number record = e.waitRecord > 0 && e.waitStream >= 0 ? e.waitRecord : std::nullopt;
    out_->addSync(kind->second, e.place(), e.correlation, e.waitEvent, record);
    if (!record || !records_.emplace(e.process, record).second) return;
    Builder::Place place = e.place();
    place.stream = idOf(e.waitStream);
    out_->addSync(SyncKind::EventRecord, place, record, e.waitEvent, record);
  }

  Builder* out_;
  KinetoFrames frames_;
  std::vector<Call> calls_;
  std::set<std::string, std::less<>> words_;
  std::deque<ChromeEvent> onGpu_;
  std::set<std::pair<Number, Number>> records_;
};

}  // namespace

std::unique_ptr<ChromeReader> kinetoReader(Builder& out) {
  return std::make_unique<KinetoReader>(out);
}

}  // namespace overlapse::import
