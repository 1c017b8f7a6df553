#include "core/import/unpack.h"

#include <memory>

#include <fmt/core.h>
#define ZLIB_CONST
#include <zlib.h>

#include "core/import/unreadable.h"

namespace overlapse::import {

std::string gunzip(std::string_view packed, const Watch& watch) {
  // Real traces shrink by up to about 40. Deflate can reach 1000.
  constexpr std::uint64_t kLargestRatio = 250;
  constexpr std::uint64_t kAlwaysAllowed = 64 * kMiB;
  constexpr int kGzipWindow = 16 + MAX_WBITS;
  z_stream stream{};
  if (inflateInit2(&stream, kGzipWindow) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> guard(&stream, &inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());

  std::string text;
  std::string piece(kMiB, '\0');
  while (true) {
    watch.throwIfStopped();
    const std::size_t used = packed.size() - stream.avail_in;
    watch.report(static_cast<double>(used) / static_cast<double>(packed.size() + 1), "Unpacking");
    if (text.size() > kMaxTextBytes || text.size() > kAlwaysAllowed + (kLargestRatio * used)) {
      throw Unreadable(
          fmt::format("unpacks to over {}, or to over {} times its size, which is the most that Overlapse "
                      "reads. Record a shorter run.",
                      formatBytes(kMaxTextBytes), kLargestRatio));
    }
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = kMiB;
    const int status = inflate(&stream, Z_NO_FLUSH);
    text.append(piece, 0, kMiB - stream.avail_out);
    if (status == Z_STREAM_END) {
      if (!packed.substr(packed.size() - stream.avail_in).starts_with(kGzipSignature)) return text;
      inflateReset(&stream);
    } else if (status != Z_OK) {
      throw Unreadable(fmt::format("has compressed data that is {}. Copy it again.",
                                   status == Z_BUF_ERROR ? "cut off" : "damaged"));
    }
  }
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
