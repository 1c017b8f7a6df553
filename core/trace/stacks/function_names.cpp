#include "core/trace/stacks/function_names.h"

#include <cctype>

#include <fmt/core.h>

#include "core/trace/names/demangle.h"

namespace overlapse {
namespace {

constexpr std::string_view kSignOfStub = "__device_stub_";

std::string withAll(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// "operator<" and its like open no brackets.
std::size_t lengthOfOperator(std::string_view text) {
  constexpr std::string_view kWord = "operator";
  if (!text.starts_with(kWord)) return 0;
  if (text.starts_with("operator()") || text.starts_with("operator[]")) return kWord.size() + 2;
  return std::min(text.find_first_not_of("<>=-", kWord.size()), text.size());
}

}  // namespace

std::string functionNameOf(std::string_view symbol) {
  // GCC names the parts that it splits off a function "f.cold" and "f.isra.0".
  const std::string whole =
      withAll(demangled(symbol.substr(0, symbol.find_first_of(".@"))), "(anonymous namespace)::", "");
  std::string name;
  int depth = 0;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    if (const std::size_t length = lengthOfOperator(std::string_view(whole).substr(i)); length > 0) {
      if (depth == 0) name += whole.substr(i, length);
      i += length - 1;
    } else if (whole[i] == '<' || whole[i] == '(' || whole[i] == '[') {
      ++depth;
    } else if (whole[i] == '>' || whole[i] == ')' || whole[i] == ']') {
      depth = std::max(0, depth - 1);
    } else if (depth == 0) {
      name += whole[i];
    }
  }
  name = withAll(withAll(std::move(name), " const", ""), "}::operator()", "}");
  name.erase(name.find_last_not_of(" &") + 1);
  const auto space = name.rfind(' ', name.find("operator "));
  return space == std::string::npos ? name : name.substr(space + 1);
}

std::optional<std::string> operatorOf(std::string_view function) {
  const auto between = [&](std::string_view before, std::string_view after) {
    const bool fits = function.starts_with(before) && function.substr(before.size()).ends_with(after);
    return fits ? function.substr(before.size(), function.size() - before.size() - after.size()) : "";
  };
  if (const std::string_view node = between("torch::autograd::generated::", "::apply"); !node.empty()) {
    return std::string(node);
  }
  std::string_view name = between("at::_ops::", "::call");
  if (name.empty()) return std::nullopt;
  // Its overload follows, as in add_Tensor and add__Tensor for add_.
  for (std::size_t i = 2; i < name.size(); ++i) {
    if (name[i - 1] == '_' && std::isupper(static_cast<unsigned char>(name[i])) != 0) {
      name = name.substr(0, i - 1);
    }
  }
  for (const std::string_view overload :
       {"_dtype_layout", "_dim_IntList", "_dim", "_dtype", "_device", "_out"}) {
    if (name.ends_with(overload)) name.remove_suffix(overload.size());
  }
  return fmt::format("aten::{}", name);
}

bool isLaunchStub(std::string_view function) {
  return function.find(kSignOfStub) != std::string_view::npos;
}

bool isLaunchStubOf(std::string_view stub, std::string_view kernel) {
  const auto at = stub.find(kSignOfStub);
  if (at == std::string_view::npos || kernel.empty()) return false;
  kernel = kernel.substr(kernel.rfind(':') + 1);
  const std::string_view rest = stub.substr(at + kSignOfStub.size());
  return rest == kernel || rest.find(fmt::format("{}{}", kernel.size(), kernel)) != std::string_view::npos;
}

}  // namespace overlapse
