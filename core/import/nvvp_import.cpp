#include <fmt/core.h>
#include <pugixml.hpp>

#include "core/import/importers.h"
#include "core/import/unpack.h"
#include "core/import/unreadable.h"

// A session of the Visual Profiler: XML around one nvprof database for each process, each packed in pieces.
namespace overlapse::import {
namespace {

void readPlatform(const pugi::xml_node& executable, Platform& platform) {
  const std::string_view path = executable.attribute("file").value();
  if (path.substr(std::min<std::size_t>(1, path.size())).starts_with(':') || path.starts_with(R"(\\)")) {
    platform.os = Os::Windows;
  }
}

}  // namespace

void readVisualProfiler(std::string xml, Builder& out) {
  pugi::xml_document document;
  if (const auto result = document.load_buffer_inplace(xml.data(), xml.size()); !result) {
    throw Unreadable(fmt::format("is XML that is cut off or damaged at byte {} ({}). Copy it again.",
                                 formatCount(static_cast<std::uint64_t>(result.offset)),
                                 result.description()));
  }
  const pugi::xml_node session = document.child("session");
  if (!session) throw Unreadable("is XML, but no session of the Visual Profiler.");
  out.capture().source = "Visual Profiler";
  readPlatform(session.child("executable"), out.capture().platform);
  for (const pugi::xml_node& process : session.child("timelinepdm").children("pdm")) {
    std::string packed;
    for (const pugi::xml_node& piece : process.children("split")) {
      appendFromBase64(piece.child_value(), packed);
    }
    Database database = Database::inMemory(gunzip(packed, out.watch()));
    readNvprof(database, out);
  }
}

}  // namespace overlapse::import
