#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "sim/formats/input/document_node.hpp"
#include "sim/scenario/handler_function.hpp"
#include "sim/scenario/path.hpp"

namespace brokersim {

namespace traffic {
class Import;
class Load;
}  // namespace traffic

/// A scenario as written, with every file that it names. It can be changed; a Scenario cannot.
class Source {
 public:
  using Handlers = std::map<std::string, std::shared_ptr<const HandlerFunction>>;

  /// All that a source holds, which is enough to run the scenario without any of its files.
  struct Parts {
    DocumentNode document;
    /// The directory is an absolute path.
    std::filesystem::path directory;
    std::string default_name;
    std::shared_ptr<const DocumentNode> definitions;
    /// Attached files, by the name that the document gives. Plain text is a scalar, and a Spring file is a mapping that
    /// also has the files of its profiles.
    std::map<std::string, std::shared_ptr<const DocumentNode>> attachments;
    /// Handler functions, by the name of the consumer.
    Handlers handlers;
  };

  /// A relative `definitions` path starts at `directory`.
  Source(DocumentNode document, std::filesystem::path directory, std::string default_name);
  explicit Source(Parts parts);
  static Source from_file(const std::filesystem::path& path);

  [[nodiscard]] const Parts& parts() const { return parts_; }
  [[nodiscard]] const DocumentNode& document() const { return parts_.document; }
  /// Returns null if the scenario imports no definitions.
  [[nodiscard]] const DocumentNode* definitions() const { return parts_.definitions.get(); }
  [[nodiscard]] std::filesystem::path definitions_path() const { return path_of(document().text_of("definitions")); }
  /// The text of a file that `broker.profile` or a rate's `file` names.
  [[nodiscard]] const std::string& attachment(const std::string& name) const {
    return parts_.attachments.at(name)->text;
  }
  /// The file that `spring_config` names and those of its profiles, by name, without secrets.
  [[nodiscard]] const DocumentNode& spring_family(const std::string& name) const {
    return *parts_.attachments.at(name);
  }
  /// The load that `traffic` stands for, or null without that key. Throws InputError.
  [[nodiscard]] const traffic::Load* traffic() const;
  /// Every file that the scenario was read from, except the scenario file itself.
  [[nodiscard]] std::vector<std::filesystem::path> inputs() const;
  [[nodiscard]] const std::string& default_name() const { return parts_.default_name; }
  [[nodiscard]] const Handlers& handlers() const { return parts_.handlers; }

  /// The document as it should be written to `file`: with the scenario's name, and with absolute paths to what is not
  /// in or below that file's directory. Without a file, all paths are absolute.
  [[nodiscard]] DocumentNode document_for(const std::filesystem::path& file) const;

  /// A null value removes the key. Whether the result is a valid scenario is checked when it is read.
  void set(const Path& path, const DocumentNode& value);
  /// Applies `PATH=VALUE`, with the value in YAML.
  void assign(const std::string& assignment, const std::string& origin);
  /// A null function removes the consumer's handler function.
  void set_handler(const std::string& consumer, std::shared_ptr<const HandlerFunction> function);

 private:
  [[nodiscard]] std::filesystem::path path_of(const std::string& name) const;
  void load_definitions();
  void load_attachments();

  Parts parts_;
  /// The directory as the user wrote it, for messages.
  std::filesystem::path directory_;
  /// Copies share it until one of them changes what the traffic depends on.
  std::shared_ptr<traffic::Import> import_;
};

/// `origin` names the scalar's source in messages.
DocumentNode plain_scalar(std::string text, const std::string& origin);
/// The end of the path in `PATH=VALUE`, or npos.
std::size_t find_equals_sign(const std::string& assignment);
/// Parses a value from the command line. Throws InputError.
DocumentNode parse_value(const std::string& text, const std::string& origin);

}  // namespace brokersim
