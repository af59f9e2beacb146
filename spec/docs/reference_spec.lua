-- Holds the reference to the library and to its type definitions. A function's row starts with its signature.
local groups = require "spec.docs.interface"
local manual = require "spec.docs.manual"
local types = require "spec.docs.types"

-- By function, the arguments of each of its rows; and every word that stands in backticks.
local rows, words = {}, {}
for _, path in ipairs(manual.files "docs/reference/*.md") do
  local text = manual.read(path):gsub("```.-```", "")
  for code in text:gmatch "`([^`\n]+)`" do
    for word in code:gmatch "[%w_]+" do
      words[word] = true
    end
  end
  for cell in text:gsub("\\|", " "):gmatch "\n|([^|\n]*)" do
    for name, arguments in cell:gmatch "`([%w_.]+[.:][%w_]+)%s*([({][^`]*)`" do
      name = name:gsub("^B%.", "behaviour."):gsub("^behaviour%.", "prowl.behaviour.")
      rows[name] = rows[name] or {}
      table.insert(rows[name], arguments)
    end
  end
end

local function takes(definition, arguments)
  local given = {}
  for word in arguments:gsub("%b{}", "options"):gmatch "[%a_][%w_]*" do
    given[#given + 1] = word
  end
  if definition.takes_more and #given >= #definition.parameters then
    given = { (table.unpack or unpack)(given, 1, #definition.parameters) }
  end
  return table.concat(given, " ") == table.concat(definition.parameters, " ")
end

local function problems_of(group, name)
  local title, definition = group.prefix .. name, types.of(group.class, name, group.functions[name])
  if not definition then return title .. " has no types" end
  if not rows[title] then return title .. " has no row" end
  local agrees = false
  for _, arguments in ipairs(rows[title]) do
    agrees = agrees or takes(definition, arguments)
  end
  if not agrees then return ("%s takes (%s)"):format(title, table.concat(definition.parameters, ", ")) end
  local missing = {}
  for _, option in ipairs(types.options(definition)) do
    if not words[option] then missing[#missing + 1] = option end
  end
  if #missing > 0 then return title .. " has options that are not named: " .. table.concat(missing, ", ") end
end

describe("the reference #manual", function()
  local owners = {}
  for _, group in ipairs(groups) do
    for _, name in ipairs(group.names) do
      owners[group.prefix .. name] = (owners[group.prefix .. name] or 0) + 1
    end

    it("agrees with the types of " .. group.class, function()
      local problems = {}
      for _, name in ipairs(group.names) do
        problems[#problems + 1] = problems_of(group, name)
      end
      assert(#problems == 0, table.concat(problems, "\n"))
    end)
  end

  it("has one row for a function, and none for one that does not exist", function()
    local problems = {}
    for title, list in pairs(rows) do
      if #list > (owners[title] or 0) then problems[#problems + 1] = title end
    end
    table.sort(problems)
    assert(#problems == 0, table.concat(problems, "\n"))
  end)
end)
