#include <algorithm>
#include <deque>
#include <set>

#include <fmt/core.h>
#include <simdjson.h>

#include "core/import/decimal.h"
#include "core/import/importers.h"
#include "core/import/json_slices.h"
#include "core/import/unreadable.h"
#include "core/trace/kernel_names.h"

// Chrome trace JSON as PyTorch's profiler writes it, old and new, and as Overlapse does.
namespace overlapse::import {
namespace {

namespace json = simdjson::ondemand;

constexpr std::int64_t kMicrosecond = 1000;

/// Old files have some numbers in quotes.
Number numberOf(json::value value, std::int64_t unit = 1) {
  if (value.type() == json::json_type::string) return scaledDecimal(value.get_string().value(), unit);
  return value.type() == json::json_type::number ? scaledDecimal(trimmed(value.raw_json_token()), unit)
                                                 : std::nullopt;
}

std::string_view textOf(json::value value) {
  return value.type() == json::json_type::string ? value.get_string().value() : std::string_view();
}

template <typename Visit>
void forEachField(json::value value, const Visit& visit) {
  if (value.type() != json::json_type::object) return;
  for (json::field field : value.get_object()) visit(field.unescaped_key().value(), field.value());
}

template <typename Visit>
void forEachElement(json::value value, const Visit& visit) {
  if (value.type() != json::json_type::array) return;
  for (const json::value element : value.get_array()) visit(element);
}

std::optional<Dim3> dimIn(json::value value) {
  std::vector<Number> axes;
  forEachElement(value, [&](json::value axis) { axes.push_back(numberOf(axis)); });
  axes.resize(3);
  return dimOf(axes[0], axes[1], axes[2]);
}

struct Event {
  std::string_view phase;
  std::string_view category;
  std::string_view name;
  Number pid;
  Number thread;
  Number start;
  Number duration;
  Number process;
  Number device;
  Number context;
  Number stream;
  Number correlation;
  Number bytes;
  Number registers;
  Number shared;
  Number waitStream;
  Number waitRecord;
  Number waitEvent;
  std::optional<Dim3> grid;
  std::optional<Dim3> block;

  [[nodiscard]] Number end() const { return sumOf(start, duration); }
  [[nodiscard]] Builder::Place place() const {
    return {idOf(process), idOf(device), idOf(context), idOf(stream)};
  }
  [[nodiscard]] bool is(std::initializer_list<std::string_view> categories) const {
    return std::ranges::count(categories, category) > 0;
  }
};

void readArguments(json::value arguments, Event& event) {
  static const std::map<std::string_view, Number Event::*> kNumbers{
      {"process", &Event::process},
      {"device", &Event::device},
      {"context", &Event::context},
      {"stream", &Event::stream},
      {"correlation", &Event::correlation},
      {"bytes", &Event::bytes},
      {"registers per thread", &Event::registers},
      {"shared memory", &Event::shared},
      {"wait_on_stream", &Event::waitStream},
      {"wait_on_cuda_event_record_corr_id", &Event::waitRecord},
      {"wait_on_cuda_event_id", &Event::waitEvent}};
  forEachField(arguments, [&](std::string_view key, json::value value) {
    if (const auto member = kNumbers.find(key); member != kNumbers.end()) {
      event.*member->second = numberOf(value);
    }
    if (key == "grid") event.grid = dimIn(value);
    if (key == "block") event.block = dimIn(value);
  });
}

Event eventOf(json::value object) {
  Event event;
  forEachField(object, [&](std::string_view key, json::value value) {
    if (key == "ph") event.phase = textOf(value);
    if (key == "cat") event.category = textOf(value);
    if (key == "name") event.name = textOf(value);
    if (key == "pid") event.pid = numberOf(value);
    if (key == "tid") event.thread = numberOf(value);
    if (key == "ts") event.start = numberOf(value, kMicrosecond);
    if (key == "dur") event.duration = numberOf(value, kMicrosecond);
    if (key == "args" && event.category != "cpu_op") readArguments(value, event);
  });
  return event;
}

/// From a name such as "Memcpy HtoD (Pageable -> Device)", or our own "Memcpy HtoD (pinned)".
Shape copyShape(const Event& event) {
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

class KinetoReader {
public:
  explicit KinetoReader(Builder& out) : out_(&out) {}

  void add(const Event& e) {
    if (e.phase != "X") return;
    if (e.is({"kernel", "Kernel", "gpu_memcpy", "Memcpy", "gpu_memset", "Memset", "cuda_sync"})) {
      keep(e);
    } else if (e.is({"gpu_migration"})) {
      out_->addMigration(e.start, e.end(), idOf(e.device), directionIn(e.name), e.bytes);
    } else if (e.is({"cuda_runtime", "cuda_driver", "Runtime"})) {
      addHostSpan(out_->records().calls, e);
      calls_.push_back({e.correlation, e.start, e.pid});
    } else if (e.is({"user_annotation"}) || (e.is({"Operator", "cpu_op"}) && isOldAnnotation(e.name))) {
      addHostSpan(out_->records().ranges, e);
    } else if (e.is({"overhead"})) {
      addHostSpan(out_->records().overheads, e);
    }
  }

  /// The GPU's events do not name their process. It is that of the latest call before them with their
  /// correlation id.
  void finish() {
    std::ranges::sort(calls_);
    std::map<Number, Number> processOfDevice;
    for (Event& e : onGpu_) {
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
      Event& e = onGpu_.front();
      if (!e.process) e.process = processOfDevice[e.device];
      addFromGpu(e);
    }
  }

private:
  /// Correlation id, start and process.
  using Call = std::array<Number, 3>;

  /// An event's words last only as long as its slice of the file.
  void keep(Event e) {
    for (std::string_view* word : {&e.phase, &e.category, &e.name}) {
      const auto known = words_.find(*word);
      *word = known == words_.end() ? *words_.emplace(*word).first : *known;
    }
    onGpu_.push_back(e);
  }

  void addFromGpu(const Event& e) {
    if (e.is({"kernel", "Kernel"})) {
      // The file has one figure for static and dynamic shared memory together.
      addOperation(e, {OperationKind::Kernel, out_->name(demangled(e.name)), e.grid, e.block,
                       narrowed<std::uint32_t>(e.registers), narrowed<std::uint32_t>(e.shared)});
    } else if (e.is({"gpu_memcpy", "Memcpy"})) {
      addOperation(e, copyShape(e));
    } else if (e.is({"gpu_memset", "Memset"})) {
      addOperation(e, {.kind = OperationKind::Memset,
                       .bytes = narrowed<std::uint64_t>(e.bytes),
                       .destination = memoryKindIn(e.name)});
    } else {
      addSync(e);
    }
  }

  /// Old files keep annotations among the operators. PyTorch's own, such as ProfilerStep#3, can be told by
  /// their #.
  static bool isOldAnnotation(std::string_view name) { return name.find('#') != std::string_view::npos; }

  void addOperation(const Event& e, const Shape& shape) {
    out_->addOperation(e.start, e.end(), e.place(), shape, e.correlation);
  }

  void addHostSpan(Spans<HostSpan>& spans, const Event& e) {
    const ThreadId thread = out_->thread(idOf(e.pid), static_cast<std::uint32_t>(e.thread.value_or(0)));
    out_->addHostSpan(spans, e.start, e.end(),
                      {thread, out_->name(e.name), Correlation{idOf(e.correlation)}});
  }

  /// The file has no event records, but a wait names the call that made its own.
  void addSync(const Event& e) {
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
  std::vector<Call> calls_;
  std::set<std::string, std::less<>> words_;
  std::deque<Event> onGpu_;
  std::set<std::pair<Number, Number>> records_;
};

Gpu gpuOf(json::value object) {
  Gpu gpu;
  std::map<std::string_view, Number> numbers;
  forEachField(object, [&](std::string_view key, json::value value) {
    if (key == "name") {
      gpu.name = textOf(value);
    } else {
      numbers[key] = numberOf(value);
    }
  });
  const auto figure = [&](const char* key) { return figureOf(numbers[key]); };
  return {idOf(numbers["id"]),
          gpu.name,
          capabilityOf(numbers["computeMajor"], numbers["computeMinor"]),
          figure("numSms"),
          figure("totalGlobalMem"),
          std::nullopt,
          figure("maxThreadsPerMultiprocessor"),
          std::nullopt,
          figure("regsPerMultiprocessor"),
          figure("sharedMemPerMultiprocessor"),
          figure("sharedMemPerBlockOptin")};
}

void readDocument(json::value root, KinetoReader& reader, Builder& out) {
  bool hasEvents = root.type() == json::json_type::array;
  const auto readEvents = [&](json::value events) {
    forEachElement(events, [&](json::value event) { reader.add(eventOf(event)); });
  };
  const auto release = [](json::value value) {
    const auto version = narrowed<int>(numberOf(value));
    return version > 0 ? cudaReleaseName(*version) : "";
  };
  Platform& platform = out.capture().platform;
  if (hasEvents) {
    readEvents(root);
    return;
  }
  forEachField(root, [&](std::string_view key, json::value value) {
    hasEvents = hasEvents || key == "traceEvents";
    if (key == "traceEvents") readEvents(value);
    if (key == "deviceProperties") {
      forEachElement(value, [&](json::value gpu) { platform.gpus.push_back(gpuOf(gpu)); });
    }
    if (key == "overlapseIncomplete") out.capture().complete = false;
    if (key == "overlapseWarnings") {
      forEachElement(value, [&](json::value text) {
        out.capture().notes.push_back({Severity::Warning, std::string(textOf(text))});
      });
    }
    if (key == "cuda_driver_version") platform.driverCuda = release(value);
    if (key == "cuda_runtime_version") platform.toolkit = release(value);
  });
  if (!hasEvents) throw Unreadable("is JSON, but no trace: it has no traceEvents.");
}

}  // namespace

void readKineto(const Pieces& text, Builder& out) {
  out.capture().source = "PyTorch's profiler, or another Chrome trace";
  KinetoReader reader(out);
  json::parser parser;
  const auto parse = [&](std::string part) {
    const std::size_t size = part.size();
    part.resize(size + simdjson::SIMDJSON_PADDING);
    json::document document = parser.iterate(part.data(), size, part.size());
    readDocument(document.get_value(), reader, out);
  };
  try {
    parse(sliceEvents(text, parse));
  } catch (const simdjson::simdjson_error& error) {
    throw Unreadable(fmt::format("is not sound JSON in UTF-8. {}", error.what()));
  }
  reader.finish();
}

}  // namespace overlapse::import
