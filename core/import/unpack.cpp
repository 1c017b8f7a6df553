#include "core/import/unpack.h"

#include <memory>

#include <fmt/core.h>
#define ZLIB_CONST
#include <zlib.h>

#include "core/import/unreadable.h"

namespace overlapse::import {
namespace {

class Inflater {
public:
  Inflater(std::string_view packed, const Watch& watch) : packed_(packed), watch_(&watch) {
    constexpr int kGzipWindow = 16 + MAX_WBITS;
    if (inflateInit2(&stream_, kGzipWindow) != Z_OK) throw std::bad_alloc();
    stream_.next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream_.avail_in = static_cast<uInt>(packed.size());
  }
  ~Inflater() { inflateEnd(&stream_); }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;

  std::string_view next() {
    stream_.next_out = reinterpret_cast<Bytef*>(piece_.data());
    stream_.avail_out = kMiB;
    while (!ended_ && stream_.avail_out > 0) step();
    unpacked_ += kMiB - stream_.avail_out;
    requireRealSize();
    watch_->throwIfStopped();
    watch_->report(static_cast<double>(used()) / static_cast<double>(packed_.size() + 1), "Unpacking");
    return std::string_view(piece_).substr(0, kMiB - stream_.avail_out);
  }

private:
  [[nodiscard]] std::size_t used() const { return packed_.size() - stream_.avail_in; }

  void step() {
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_STREAM_END) {
      ended_ = !packed_.substr(used()).starts_with(kGzipSignature);
      inflateReset(&stream_);
    } else if (status != Z_OK) {
      throw Unreadable(fmt::format("has compressed data that is {}. Copy it again.",
                                   status == Z_BUF_ERROR ? "cut off" : "damaged"));
    }
  }

  void requireRealSize() const {
    // Real traces shrink by up to about 40. Deflate can reach 1000.
    constexpr std::uint64_t kLargestRatio = 250;
    constexpr std::uint64_t kAlwaysAllowed = 64 * kMiB;
    if (unpacked_ <= kMaxTextBytes && unpacked_ <= kAlwaysAllowed + (kLargestRatio * used())) return;
    throw Unreadable(
        fmt::format("unpacks to over {}, or to over {} times its size, which is the most that Overlapse "
                    "reads. Record a shorter run.",
                    formatBytes(kMaxTextBytes), kLargestRatio));
  }

  std::string_view packed_;
  const Watch* watch_;
  z_stream stream_{};
  std::string piece_ = std::string(kMiB, '\0');
  std::uint64_t unpacked_ = 0;
  bool ended_ = false;
};

}  // namespace

Pieces gunzipInPieces(std::string_view packed, const Watch& watch) {
  return [inflater = std::make_shared<Inflater>(packed, watch)] { return inflater->next(); };
}

std::string gunzip(std::string_view packed, const Watch& watch, std::size_t enough) {
  Inflater inflater(packed, watch);
  std::string text;
  while (text.size() < enough) {
    const std::string_view piece = inflater.next();
    if (piece.empty()) break;
    text += piece;
  }
  return text;
}

void appendFromBase64(std::string_view text, std::string& bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::uint32_t bits = 0;
  unsigned count = 0;
  for (const char c : text) {
    if (c == '=' || c == ' ' || c == '\t' || c == '\r' || c == '\n') continue;
    const auto digit = kDigits.find(c);
    if (digit == std::string_view::npos) {
      throw Unreadable("has a timeline that is damaged: it is not base64. Copy it again.");
    }
    bits = (bits << 6U) | static_cast<std::uint32_t>(digit);
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes.push_back(static_cast<char>(bits >> count));
  }
}

}  // namespace overlapse::import
