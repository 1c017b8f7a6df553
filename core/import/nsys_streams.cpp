#include <ranges>

#include "core/import/nsys_file.h"

namespace overlapse::import::nsys {
namespace {

class StreamReader {
public:
  explicit StreamReader(File& file) : file_(&file) {
    const Records& records = file.out.records();
    for (const Stream& stream : records.streams) {
      deviceOfContext_.try_emplace({stream.process, stream.context}, stream.device);
      working_.emplace(IdInProcess{stream.process, stream.id},
                       Builder::Place{stream.process, stream.device, stream.context, stream.id});
    }
  }

  void readContexts() {
    auto table = file_->database.table("TARGET_INFO_CUDA_CONTEXT_INFO");
    const auto process = table.optional("processId");
    const auto context = table.optional("contextId");
    const auto device = table.optional("deviceId");
    const auto nullStream = table.optional("nullStreamId");
    const auto isGreen = table.optional("isGreenContext");
    const auto sms = table.optional("numMultiprocessors");
    table.forEachRow([&](const Database::Row& row) {
      const IdInProcess id{idOf(row[process]), idOf(row[context])};
      if (row[device]) deviceOfContext_.try_emplace(id, idOf(row[device]));
      if (row[isGreen] == 1) greenSms_[id] = idOf(row[sms]);
      defaults_.emplace_back(id, idOf(row[nullStream]));
    });

    auto older = file_->database.table("TARGET_INFO_CUDA_NULL_STREAM");
    const auto owner = older.optional("processId");
    const auto ownContext = older.optional("contextId");
    const auto stream = older.optional("streamId");
    older.forEachRow([&](const Database::Row& row) {
      defaults_.emplace_back(IdInProcess{idOf(row[owner]), idOf(row[ownContext])}, idOf(row[stream]));
    });
  }

  void readSyncs(std::string_view tableName, std::optional<SyncKind> usualKind) {
    constexpr std::int64_t kNotApplicable = 0xffffffff;
    auto table = file_->database.table(tableName);
    const auto process = table.required("globalPid");
    const auto correlation = table.required("correlationId");
    const auto context = table.expected("contextId");
    const auto stream = table.required("streamId");
    const auto event = table.expected("eventId");
    const auto device = table.optional("deviceId");
    const auto green = table.optional("greenContextId");
    const auto recording = table.optional("eventSyncId");
    table.forEachRow([&](const Database::Row& row) {
      const auto call = file_->syncCalls.find({processOf(row[process]), idOf(row[correlation])});
      const auto kind = call == file_->syncCalls.end() ? usualKind : call->second;
      if (!kind) return;
      const Number own = row[green] > 0 ? row[green] : row[context];
      const Builder::Place place =
          corrected({processOf(row[process]), idOf(row[device]), idOf(own), idOf(row[stream])});
      file_->out.addSync(*kind, place, row[correlation], row[event],
                         row[recording] == kNotApplicable ? std::nullopt : row[recording]);
    });
  }

  void describeStreams() {
    Records& records = file_->out.records();
    std::map<Builder::Place, Stream*> streams;
    for (std::uint32_t i = 0; i < records.streams.size(); ++i) {
      Stream& stream = records.streams[StreamId{i}];
      streams[{stream.process, stream.device, stream.context, stream.id}] = &stream;
      const auto green = greenSms_.find({stream.process, stream.context});
      if (green != greenSms_.end() && green->second > 0) stream.sms = green->second;
    }
    const auto find = [&](IdInProcess context, std::uint32_t id) {
      const auto found = streams.find(corrected({context.first, 0, context.second, id}));
      return found == streams.end() ? nullptr : found->second;
    };

    auto table = file_->database.table("TARGET_INFO_CUDA_STREAM");
    const auto process = table.optional("processId");
    const auto context = table.optional("contextId");
    const auto id = table.optional("streamId");
    const auto flag = table.optional("flag");
    const auto priority = table.optional("priority");
    table.forEachRow([&](const Database::Row& row) {
      Stream* stream = find({idOf(row[process]), idOf(row[context])}, idOf(row[id]));
      if (stream == nullptr) return;
      stream->kind = streamKindOf(row[flag]);
      if (row[priority]) stream->priority = static_cast<std::int32_t>(*row[priority]);
    });
    for (const auto& [owner, nullStream] : defaults_) {
      if (Stream* stream = find(owner, nullStream)) stream->kind = StreamKind::Default;
    }
  }

private:
  /// Rows of syncs can have device 0 on any GPU, context 0 on Windows, and the parent of a green context.
  [[nodiscard]] Builder::Place corrected(Builder::Place place) const {
    const auto [first, last] = working_.equal_range({place.process, place.stream});
    for (const auto& [id, known] : std::ranges::subrange(first, last)) {
      if (known.context == place.context || place.context == 0 ||
          greenSms_.contains({known.process, known.context})) {
        return known;
      }
    }
    const auto device = deviceOfContext_.find({place.process, place.context});
    if (device != deviceOfContext_.end()) place.device = device->second;
    return place;
  }

  File* file_;
  /// The streams that have operations, by their ids.
  std::multimap<IdInProcess, Builder::Place> working_;
  std::map<IdInProcess, std::uint32_t> deviceOfContext_;
  /// 0 where the file does not say how many.
  std::map<IdInProcess, std::uint32_t> greenSms_;
  /// The default stream of each context.
  std::vector<std::pair<IdInProcess, std::uint32_t>> defaults_;
};

}  // namespace

void readStreams(File& file) {
  StreamReader reader(file);
  reader.readContexts();
  reader.readSyncs("CUPTI_ACTIVITY_KIND_CUDA_EVENT", SyncKind::EventRecord);
  reader.readSyncs("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", std::nullopt);
  reader.describeStreams();
}

}  // namespace overlapse::import::nsys
