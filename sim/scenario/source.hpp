#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "sim/input/node.hpp"
#include "sim/scenario/path.hpp"

namespace brokersim {

/// A scenario as written, with the definitions that it imports. It can be changed; a Scenario cannot.
class Source {
 public:
  /// A relative `definitions` path starts at `directory`.
  Source(Node document, std::filesystem::path directory, std::string default_name);
  static Source from_file(const std::filesystem::path& path);

  [[nodiscard]] const Node& document() const { return document_; }
  /// Null if it imports none.
  [[nodiscard]] const Node* definitions() const { return definitions_.get(); }
  [[nodiscard]] std::filesystem::path definitions_path() const { return directory_ / document_.text_of("definitions"); }
  /// The text of a file that `spring_config`, `broker.profile` or a rate's `file` names.
  [[nodiscard]] const std::string& attachment(const std::string& name) const { return *attachments_.at(name); }
  /// Every other file that it was read from.
  [[nodiscard]] std::vector<std::filesystem::path> inputs() const;
  [[nodiscard]] const std::string& default_name() const { return default_name_; }

  /// A null value removes the key. Whether the result is a valid scenario is checked when it is read.
  void set(const Path& path, Node value);
  /// `PATH=VALUE`, with the value in YAML.
  void assign(const std::string& assignment, const std::string& origin);

 private:
  void load_definitions();
  void load_attachments();
  void attach(const Node* name);
  Node& item_of(Node& list, const std::string& name, const Location& where) const;

  Node document_;
  std::shared_ptr<const Node> definitions_;
  std::map<std::string, std::shared_ptr<const std::string>> attachments_;
  std::filesystem::path directory_;
  std::string default_name_;
};

}  // namespace brokersim
