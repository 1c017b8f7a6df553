#include "core/storage/ovl/blocks.h"

#include <initializer_list>

#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "core/base/error.h"

namespace overlapse::ovl {
namespace {

// The line ends show a transfer in text mode; the first byte keeps editors from taking the file for text.
constexpr std::string_view kSignature = "\x89OVL\r\n\x1a\n";
constexpr std::size_t kWord = 4;
constexpr std::size_t kFileHeaderSize = kSignature.size() + (2 * kWord);
constexpr std::uint32_t kFirstVersionWithTimes = 3;
constexpr int kCompressionLevel = 1;  // The tracer compresses while the traced program runs.

std::uint32_t checksumOf(std::string_view bytes) {
  return static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

/// Little-endian words followed by their checksum, without which a damaged size would pass for a cut-off
/// file.
std::string sealedWords(std::initializer_list<std::uint32_t> words) {
  std::string bytes;
  const auto append = [&](std::uint32_t word) {
    for (std::size_t i = 0; i < kWord; ++i) bytes.push_back(static_cast<char>(word >> (8 * i)));
  };
  for (const std::uint32_t word : words) append(word);
  append(checksumOf(bytes));
  return bytes;
}

std::uint32_t wordAt(std::string_view bytes, std::size_t index) {
  return fourLetters(bytes.substr(index * kWord));
}

std::uint32_t lowWord(Nanos time) {
  return static_cast<std::uint32_t>(time.count());
}

std::uint32_t highWord(Nanos time) {
  return static_cast<std::uint32_t>(static_cast<std::uint64_t>(time.count()) >> 32U);
}

Nanos timeAt(std::string_view bytes, std::size_t index) {
  return Nanos(
      static_cast<std::int64_t>((std::uint64_t{wordAt(bytes, index + 1)} << 32U) | wordAt(bytes, index)));
}

bool isSealed(std::string_view bytes) {
  const std::size_t words = (bytes.size() / kWord) - 1;
  return wordAt(bytes, words) == checksumOf(bytes.substr(0, words * kWord));
}

}  // namespace

std::uint64_t rowsOf(std::span<const Block> blocks, Tag tag) {
  std::uint64_t rows = 0;
  for (const Block& block : blocks) rows += block.tag == tag ? block.rows : 0;
  return rows;
}

BlockWriter::BlockWriter(OutputFile& file) : file_(&file) {
  file.write(kSignature);
  file.write(sealedWords({kVersion}));
}

void BlockWriter::write(Tag tag, std::uint32_t rows, std::string_view payload, Interval time) {
  if (payload.size() > kMaxBlockBytes) {
    throw RunError(fmt::format("A part of this capture is {}, but the file format allows {}.",
                               formatBytes(payload.size()), formatBytes(kMaxBlockBytes)));
  }
  stored_.resize(ZSTD_compressBound(payload.size()));
  const auto size =
      ZSTD_compress(stored_.data(), stored_.size(), payload.data(), payload.size(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) {
    throw RunError(fmt::format("Cannot compress records: {}.", ZSTD_getErrorName(size)));
  }
  stored_.resize(size);
  file_->write(
      sealedWords({static_cast<std::uint32_t>(tag), rows, static_cast<std::uint32_t>(size),
                   static_cast<std::uint32_t>(payload.size()), checksumOf(stored_), lowWord(time.start),
                   highWord(time.start), lowWord(time.end), highWord(time.end)}));
  file_->write(stored_);
}

BlockReader::BlockReader(const fs::path& path, BadHeader badHeader) : input_(openInput(path)) {
  const std::uint64_t size = fs::file_size(path);
  if (size == 0) throw InputError(fmt::format("{} is empty.", path.string()));
  if (!kSignature.starts_with(read(0, std::min<std::size_t>(size, kSignature.size())))) {
    throw InputError(fmt::format(
        "{} is not an Overlapse capture. `overlapse run` and `overlapse record` make one.", path.string()));
  }
  if (size < kFileHeaderSize) return;

  const auto fileHeader = read(kSignature.size(), 2 * kWord);
  if (!isSealed(fileHeader) || wordAt(fileHeader, 0) == 0) throw Damage("its header fails its checksum");
  if (wordAt(fileHeader, 0) > kVersion) {
    throw InputError(fmt::format(
        "{} has format version {}, but this Overlapse reads up to version {}. Update Overlapse to open it.",
        path.string(), wordAt(fileHeader, 0), kVersion));
  }

  const bool hasTimes = wordAt(fileHeader, 0) >= kFirstVersionWithTimes;
  blockHeaderSize_ = (hasTimes ? 10 : 6) * kWord;
  for (std::uint64_t offset = kFileHeaderSize; offset + blockHeaderSize_ <= size && !finished();) {
    const auto header = read(offset, blockHeaderSize_);
    const Block block{static_cast<Tag>(wordAt(header, 0)),
                      wordAt(header, 1),
                      wordAt(header, 2),
                      wordAt(header, 3),
                      wordAt(header, 4),
                      offset + blockHeaderSize_,
                      hasTimes ? Interval{timeAt(header, 5), timeAt(header, 7)} : kAnyTime};
    if (!isSealed(header)) {
      if (badHeader == BadHeader::IsTheEnd) break;
      throw Damage(fmt::format("the block header at byte {} fails its checksum", offset));
    }
    if (block.rows > kMaxBlockRows || block.rawSize > kMaxBlockBytes ||
        block.storedSize > ZSTD_compressBound(block.rawSize)) {
      throw Damage(fmt::format("the block at byte {} is larger than the format allows", offset));
    }
    offset = block.offset + block.storedSize;
    if (offset > size) break;
    if (block.tag == Tag::End && offset < size) {
      throw Damage(fmt::format("it goes on after its end at byte {}", offset));
    }
    blocks_.push_back(block);
  }
}

std::string BlockReader::payload(const Block& block) const {
  const std::string stored = read(block.offset, block.storedSize);
  std::string raw(block.rawSize, '\0');
  const bool isSound = checksumOf(stored) == block.checksum;
  const std::size_t size =
      isSound ? ZSTD_decompress(raw.data(), raw.size(), stored.data(), stored.size()) : 0;
  if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation) throw std::bad_alloc();
  if (!isSound || size != raw.size()) {
    throw Damage(fmt::format("the block at byte {} fails its checksum", block.offset - blockHeaderSize_));
  }
  return raw;
}

std::string BlockReader::read(std::uint64_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  const std::scoped_lock lock(mutex_);
  input_.clear();
  input_.seekg(static_cast<std::streamoff>(offset));
  if (!input_.read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw Damage(fmt::format("byte {} cannot be read", offset));
  }
  return bytes;
}

bool hasSignature(std::string_view beginning) {
  return beginning.starts_with(kSignature);
}

}  // namespace overlapse::ovl
