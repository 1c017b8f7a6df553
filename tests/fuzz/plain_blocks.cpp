#include "tests/fuzz/plain_blocks.h"

#include "core/storage/ovl/blocks.h"

namespace overlapse::fuzz {
namespace {

constexpr std::size_t kHeaderBytes = 8;
constexpr std::uint32_t kLargestHalf = 0xffff;

void appendWord(std::uint32_t word, std::string& bytes) {
  for (unsigned shift = 0; shift < 32; shift += 8) bytes.push_back(static_cast<char>(word >> shift));
}

}  // namespace

std::string plainBlocksOf(const fs::path& capture) {
  ovl::BlockReader file(capture);
  std::string bytes;
  for (const ovl::Block& block : file.blocks()) {
    if (block.rows > kLargestHalf || block.rawSize > kLargestHalf) continue;
    appendWord(static_cast<std::uint32_t>(block.tag), bytes);
    appendWord(block.rows | (block.rawSize << 16U), bytes);
    bytes += file.payload(block);
  }
  return bytes;
}

void writeSealed(std::string_view plainBlocks, const fs::path& path) {
  fs::remove(path);
  OutputFile file(path, path);
  ovl::BlockWriter blocks(file);
  while (plainBlocks.size() >= kHeaderBytes) {
    const std::uint32_t sizes = ovl::fourLetters(plainBlocks.substr(4));
    const std::string_view payload = plainBlocks.substr(kHeaderBytes, sizes >> 16U);
    blocks.write(static_cast<ovl::Tag>(ovl::fourLetters(plainBlocks)), sizes & kLargestHalf, payload);
    plainBlocks.remove_prefix(kHeaderBytes + payload.size());
  }
  file.flush();
}

}  // namespace overlapse::fuzz
