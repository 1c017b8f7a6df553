#include "core/compare/overlay.h"

#include <fmt/core.h>

namespace overlapse {
namespace {

std::string marked(std::size_t side, const std::string& name) {
  return fmt::format("{}{}{}", kSideNames.at(side), name.empty() ? "" : ": ", name);
}

void addLines(const Both<const Plot*>& plots, Plot& both) {
  const bool oneEach = plots[0]->series.size() == 1 && plots[1]->series.size() == 1;
  for (const std::size_t side : {0U, 1U}) {
    for (Plot::Series series : plots.at(side)->series) {
      series.name = marked(side, series.name);
      series.dashed = side == 1;
      if (oneEach) series.look = side;
      both.series.push_back(std::move(series));
    }
  }
}

void addBars(const Both<const Plot*>& plots, Plot& both) {
  std::vector<std::string> categories = plots[0]->categories;
  for (const std::string& name : plots[1]->categories) {
    if (std::ranges::count(categories, name) == 0) categories.push_back(name);
  }
  for (const std::string& name : categories) {
    both.categories.insert(both.categories.end(), {marked(0, name), marked(1, name)});
  }
  // Stacks need their colours for their parts.
  const bool stacked = both.kind == Plot::Kind::StackedBars;
  for (const std::size_t side : {0U, 1U}) {
    for (const Plot::Series& series : plots.at(side)->series) {
      const std::string name = stacked ? series.name : marked(side, "");
      auto target = std::ranges::find(both.series, name, &Plot::Series::name);
      if (target == both.series.end()) {
        target = both.series.insert(target, {name, {}, stacked ? series.look : side});
      }
      for (Plot::Datum datum : series.data) {
        const auto place = std::ranges::find(categories, plots.at(side)->labelOf(datum)) - categories.begin();
        datum.x = static_cast<double>((2 * static_cast<std::size_t>(place)) + side);
        target->data.push_back(std::move(datum));
      }
      std::ranges::sort(target->data, {}, &Plot::Datum::x);
    }
  }
}

}  // namespace

std::vector<Plot> overlaid(const Both<const std::vector<Plot>*>& plots) {
  std::vector<Plot> all;
  for (const Plot& a : *plots[0]) {
    const auto found = std::ranges::find(*plots[1], a.key, &Plot::key);
    if (found == plots[1]->end() || found->kind != a.kind || found->x.label != a.x.label) continue;
    Plot b = *found;
    for (Plot::Series& series : b.series) {
      for (Plot::Datum& datum : series.data) datum.point.reset();
    }
    Plot& both = all.emplace_back(Plot{.key = a.key,
                                       .title = a.title,
                                       .method = a.method,
                                       .kind = a.kind,
                                       .x = a.x,
                                       .y = a.y,
                                       .wide = a.wide});
    (a.hasBars() ? addBars : addLines)({&a, &b}, both);
    both.x.logarithmic = a.x.logarithmic && b.x.logarithmic;
    both.y.logarithmic = a.y.logarithmic && b.y.logarithmic;
  }
  return all;
}

}  // namespace overlapse
