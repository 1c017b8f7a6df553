#include "core/commands/file_format.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"

namespace overlapse {

FileFormat formatOf(const fs::path& output, std::initializer_list<FileFormat> offered) {
  std::string endings;
  for (const FileFormat format : offered) {
    if (equalIgnoringCase(output.extension().string(), spell(format))) return format;
    if (!endings.empty()) endings += format == std::data(offered)[offered.size() - 1] ? " or " : ", ";
    endings += spell(format);
  }
  throw InputError(fmt::format("Cannot tell a format from {}. End it in {}.", output.string(), endings));
}

}  // namespace overlapse
