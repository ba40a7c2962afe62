//! What a page of the manual has its reader do.

use std::fs;
use std::path::{Component, Path, PathBuf};

use safety_stack_guest_build::workspace_root;

pub struct Page {
    pub path: PathBuf,
    pub text: String,
}

pub struct Block<'a> {
    pub language: &'a str,
    pub code: &'a str,
    /// The last line of prose before it.
    lead: &'a str,
}

pub enum Step {
    /// A block whose lead ends with a relative path in backticks and a colon. A lead that starts with "Add" appends.
    Write {
        file: String,
        text: String,
        appends: bool,
    },
    Run(Command),
}

pub struct Command {
    pub line: String,
    /// What follows it in a `console` block, or the `text` block after its `sh` block. `…` stands for anything.
    pub shown: String,
}

impl Page {
    pub fn all() -> Vec<Self> {
        let paths = markdown_files(&workspace_root().join("docs")).into_iter();
        paths.chain([workspace_root().join("README.md")]).map(Self::read).collect()
    }

    pub fn read(path: PathBuf) -> Self {
        Self { text: fs::read_to_string(&path).unwrap(), path }
    }

    pub fn name(&self) -> &str {
        self.path.strip_prefix(workspace_root()).unwrap().to_str().unwrap()
    }

    /// The text outside blocks, in which every other piece is inline code.
    pub fn prose(&self) -> impl Iterator<Item = std::str::Split<'_, char>> {
        self.text.split("```").step_by(2).map(|part| part.split('`'))
    }

    pub fn blocks(&self) -> Vec<Block<'_>> {
        let parts = Vec::from_iter(self.text.split("```"));
        let pairs = parts.as_chunks().0.iter().map(|[prose, fenced]| (*prose, fenced.split_once('\n').unwrap()));
        let last_line = |prose| str::trim(prose).lines().last().unwrap_or_default();
        pairs.map(|(prose, (language, code))| Block { language, code, lead: last_line(prose) }).collect()
    }

    pub fn steps(&self) -> Vec<Step> {
        let (blocks, mut steps) = (self.blocks(), Vec::new());
        for (index, block) in blocks.iter().enumerate() {
            match block.language {
                "console" => steps.extend(commands(block.code, "$ ").into_iter().map(Step::Run)),
                "sh" => {
                    let mut commands = commands(block.code, "");
                    let output = blocks.get(index + 1).filter(|next| next.language == "text" && next.lead.is_empty());
                    commands[0].shown.extend(output.map(|output| output.code));
                    steps.extend(commands.into_iter().map(Step::Run));
                }
                "js" | "json" | "jsonl" | "mermaid" | "python" | "rust" | "text" | "toml" | "yaml" => {
                    steps.extend(block.file());
                }
                other => panic!("{}: a block marked `{other}` may hold commands that nothing runs", self.name()),
            }
        }
        steps
    }
}

impl Block<'_> {
    fn file(&self) -> Option<Step> {
        let (_, file) = self.lead.strip_suffix("`:")?.rsplit_once('`').filter(|(_, file)| is_in_own_folder(file))?;
        Some(Step::Write { file: file.into(), text: self.code.into(), appends: self.lead.starts_with("Add") })
    }
}

impl Command {
    /// That of the verdict which it is shown to print, or the one in a comment such as `# exits with 12`, or else 0.
    pub fn status(&self) -> i32 {
        let verdicts = [("MODIFY", 10), ("ESCALATE", 11), ("BLOCK", 12)];
        let of_verdict = verdicts.into_iter().find(|(verdict, _)| self.shown.starts_with(verdict));
        let stated = self.line.split_once("exits with ").map(|(_, status)| status.parse().unwrap());
        stated.or(of_verdict.map(|(_, status)| status)).unwrap_or(0)
    }

    pub fn is_shown_as(&self, output: &str) -> bool {
        self.shown.is_empty() || fits(self.shown.trim_end(), output.trim_end())
    }
}

fn commands(code: &str, prompt: &str) -> Vec<Command> {
    let mut commands: Vec<Command> = Vec::new();
    for line in code.replace("\\\n", "").lines().filter(|line| !line.is_empty() || !prompt.is_empty()) {
        match line.strip_prefix(prompt) {
            Some(line) => commands.push(Command { line: line.into(), shown: String::new() }),
            None => commands.last_mut().unwrap().shown += &format!("{line}\n"),
        }
    }
    commands
}

fn is_in_own_folder(file: &str) -> bool {
    Path::new(file).components().all(|part| matches!(part, Component::Normal(_)))
}

fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, more)) = pattern.split_once('…') else { return pattern == text };
    let is_followed = |rest: &str| (0..=rest.len()).filter_map(|at| rest.get(at..)).any(|rest| fits(more, rest));
    text.strip_prefix(start).is_some_and(is_followed)
}

fn markdown_files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let found = entries.flat_map(|path| if path.is_dir() { markdown_files(&path) } else { vec![path] });
    found.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}
