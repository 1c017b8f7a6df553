#include "core/budget/budgets.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/core.h>
#include <toml++/toml.h>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/scenario/settings.h"
#include "core/scenario/toml_files.h"

namespace overlapse {
namespace {

double shareIn(const std::string& number) {
  double percent = -1;
  const char* const end = number.data() + number.size();
  if (std::from_chars(number.data(), end, percent).ptr != end || !std::isfinite(percent) || percent < 0 ||
      percent > 100) {
    throw InputError("a share must be from 0% to 100%, with a point for decimals");
  }
  return percent / 100;
}

Limit limitIn(BudgetKey key, const toml::node& node) {
  if (!node.is_string()) {
    throw InputError(fmt::format(R"({} takes {}a time such as "70 ms", with its unit and in quotes.)",
                                 spell(key), takesShare(key) ? R"(a share such as "10%" or )" : ""));
  }
  const std::string_view text = trimmed(node.as_string()->get());
  try {
    if (takesShare(key) && text.ends_with('%')) {
      return {key, shareIn(std::string(trimmed(text.substr(0, text.size() - 1))))};
    }
    return {key, parseDuration(text)};
  } catch (const InputError& error) {
    throw InputError(fmt::format(R"({} = "{}", but {}.)", spell(key), readableName(text), error.what()));
  }
}

constexpr const char* kSitesHelp =
    R"(allowed_syncs takes a list such as ["train.py:evaluate", {site = "train.py:52", per_step = 1}], or [] )"
    "for none.";

AllowedSite siteNamed(std::string_view text) {
  const std::size_t colon = std::min(text.find(':'), text.size());
  std::string file(trimmed(text.substr(0, colon)));
  std::ranges::replace(file, '\\', '/');
  const std::string_view where = trimmed(text.substr(std::min(colon + 1, text.size())));
  if (file.empty()) throw InputError(kSitesHelp);
  if (colon < text.size() && where.empty()) {
    throw InputError(fmt::format(
        R"("{}" names no line or function after its colon. To allow the whole file, leave the colon out.)",
        readableName(text)));
  }
  return {file.substr(file.starts_with("./") ? 2 : 0), std::string(where)};
}

AllowedSite siteIn(const toml::node& item) {
  const toml::table* table = item.as_table();
  if (table == nullptr) return siteNamed(item.value_or(std::string()));
  AllowedSite site = siteNamed((*table)["site"].value_or(std::string()));
  site.perStep = (*table)["per_step"].value<double>();
  site.total = (*table)["total"].value<double>();
  const double count = site.perStep.value_or(site.total.value_or(-1));
  if (table->size() != 2 || !std::isfinite(count) || count < 0) {
    throw InputError(
        fmt::format("{} needs either per_step or total, with a number of 0 or more, and no other key.",
                    readableName(site.text())));
  }
  return site;
}

std::vector<AllowedSite> sitesIn(const toml::node& node) {
  if (!node.is_array()) throw InputError(kSitesHelp);
  std::vector<AllowedSite> sites;
  for (const toml::node& item : *node.as_array()) sites.push_back(siteIn(item));
  return sites;
}

void addBudget(Budgets& budgets, std::string_view word, const toml::node& node) {
  const auto key = fromSpelling<BudgetKey>(word);
  if (!key) throw InputError(unknownWord("budget", word, kSpellings<BudgetKey>));
  if (*key == BudgetKey::AllowedSyncs) {
    budgets.allowedSyncs = sitesIn(node);
  } else {
    budgets.limits.push_back(limitIn(*key, node));
  }
}

}  // namespace

Budgets parseBudgets(std::string_view toml, const std::string& name) {
  const toml::table root = parseToml(toml, name);
  if (root.empty()) {
    throw InputError(fmt::format("{} has no budget. `overlapse check FILE --propose` prints some.", name));
  }
  Budgets budgets;
  for (const auto& [key, node] : root) {
    try {
      addBudget(budgets, key.str(), node);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", name, node.source().begin.line, error.what()));
    }
  }
  if (!budgets.allowedSyncs &&
      std::ranges::all_of(budgets.limits, [](const Limit& limit) { return limit.most == Amount(1.0); })) {
    throw InputError(fmt::format(
        "{} has only limits of 100%, which nothing can fail. `overlapse check FILE --propose` prints others.",
        name));
  }
  std::ranges::sort(budgets.limits, {}, &Limit::key);
  return budgets;
}

Budgets loadBudgets(const fs::path& path) {
  return parseBudgets(readFile(path, kMiB), path.string());
}

}  // namespace overlapse
