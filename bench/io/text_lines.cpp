#include "bench/io/text_lines.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "bench/io/text_values.hpp"

namespace breakeven::io {
namespace {

bool is_space(char c) { return c == ' '; }
bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_separator(char c) { return is_blank(c) || c == ',' || c == ';'; }

template <class Predicate>
std::string_view take_while(std::string_view& text, Predicate wanted) {
  const std::string_view taken(text.begin(), std::ranges::find_if_not(text, wanted));
  text.remove_prefix(taken.size());
  return taken;
}

bool take(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

template <class Predicate>
std::string_view trim_end(std::string_view text, Predicate unwanted) {
  while (!text.empty() && unwanted(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view take_word(std::string_view& text) {
  return take_while(text, [](char c) { return !is_separator(c); });
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = take_while(text, [](char c) { return c != '\r' && c != '\n'; });
  take(text, '\r');
  take(text, '\n');
  return line;
}

// What a spreadsheet shows for a number too wide for its cell.
bool is_hashes(std::string_view text) {
  return text.size() > 1 && text.find_first_not_of('#') == std::string_view::npos;
}

// Every language has its own spellings, so these are known by their form. Excel's are a '#' and a word in
// capitals or ending in '!' or '?': "#NV", "#Н/Д", "#SPILL!", "#Name?". LibreOffice's end in a code from 500
// to 599: "Err:502", "Fehler:502".
bool is_spreadsheet_error(std::string_view text) {
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  if (text.size() > 4 && text.substr(text.size() - 4, 2) == ":5")
    return std::ranges::all_of(text.substr(text.size() - 2), is_digit);
  if (!take(text, '#') || text.empty() || is_digit(text[0]) || is_number(text)) return false;
  if (text.ends_with('!') || text.ends_with('?')) return true;
  return std::ranges::none_of(text, [](unsigned char c) { return std::islower(c); }) &&
         std::ranges::any_of(text, [](unsigned char c) { return std::isupper(c) || c == '/'; });
}

bool holds_words(std::string_view text) {
  while (!text.empty()) {
    const std::string_view field = take_field(text).text;
    if (!is_number(field) && !marks_missing_value(field)) return true;
  }
  return false;
}

// A '#' inside a word ("1.#INF") is no comment. Nor is one that begins a missing value ("#NV", "####"),
// unless words follow ("#TODO check", "## Notes"). Data services add words to "#N/A", so a slash rules that
// out.
std::string_view without_comment(std::string_view line) {
  for (auto at = line.find('#'); at != std::string_view::npos; at = line.find('#', at + 1)) {
    if (at > 0 && !is_separator(line[at - 1])) continue;
    std::string_view rest = line.substr(at);
    const std::string_view word = take_word(rest);
    if (!marks_missing_value(word)) return line.substr(0, at);
    const bool is_prose =
        word.find('/') == std::string_view::npos && rest.starts_with(' ') && holds_words(rest);
    return is_prose ? line.substr(0, at) : line;
  }
  return line;
}

bool begins_with_comment(std::string_view text) {
  take_while(text, is_blank);
  return text.starts_with('#') && without_comment(take_line(text)).empty();
}

std::string_view take_value(std::string_view& line) {
  if (line.starts_with('"') || line.starts_with('\'')) {
    const std::size_t close = line.find(line[0], 1);
    if (close != std::string_view::npos && (close + 1 == line.size() || is_separator(line[close + 1]))) {
      std::string_view quoted = line.substr(1, close - 1);
      line.remove_prefix(close + 1);
      take_while(quoted, is_blank);
      return trim_end(quoted, is_blank);
    }
  }
  return take_word(line);
}

// Takes one comma, semicolon or tab at most, so that two in a row leave an empty field between them.
Separator take_separator(std::string_view& line) {
  if (line.empty()) return Separator::kNone;
  std::string_view ahead = line;
  take_while(ahead, is_blank);
  if (const bool comma = take(ahead, ','); comma || take(ahead, ';')) {
    take_while(ahead, is_blank);
    const bool bare = ahead.size() + 1 == line.size();
    line = ahead;
    if (!comma) return Separator::kSemicolon;
    return bare ? Separator::kComma : Separator::kCommaAndSpace;
  }
  take_while(line, is_space);
  const bool tab = take(line, '\t');
  take_while(line, is_space);
  return tab ? Separator::kTab : Separator::kSpace;
}

}  // namespace

std::optional<Line> Lines::next() {
  std::string_view above;
  while (!rest_.empty()) {
    std::string_view line = take_line(rest_);
    ++number_;
    const bool indented_by_tab = take_while(line, is_blank).starts_with('\t');
    const std::string_view text = trim_end(without_comment(line), is_separator);
    const bool frames_comment = is_hashes(text) && (begins_with_comment(above) || begins_with_comment(rest_));
    if (!text.empty() && !frames_comment) return Line{number_, text, indented_by_tab};
    above = line;
  }
  return std::nullopt;
}

Field take_field(std::string_view& line) {
  const std::string_view text = take_value(line);
  return {text, take_separator(line)};
}

Cells cells_of(std::string_view line) {
  Cells cells;
  while (!line.empty()) {
    Field field = take_field(line);
    if (field.separator != Separator::kSpace && is_number(field.text)) cells.has_number = true;
    while (field.separator == Separator::kSpace) field = take_field(line);
    if (++cells.count == 1) cells.separator = field.separator;
  }
  return cells;
}

bool marks_missing_value(std::string_view field) {
  if (is_hashes(field) || is_spreadsheet_error(field)) return true;
  static constexpr auto kMarks = std::to_array<std::string_view>(
      {"", "-", "--", ".", "?", "na", "n/a", "<na>", "null", "none", "nil", "missing", "\\n", "#n/a"});
  return std::ranges::any_of(kMarks, [&](std::string_view mark) {
    return std::ranges::equal(field, mark, {}, [](unsigned char c) { return std::tolower(c); });
  });
}

}  // namespace breakeven::io
