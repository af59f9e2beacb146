local groups = require "spec.docs.interface"
local manual = require "spec.docs.manual"

local function escape(text) return (text:gsub("%p", "%%%0")) end

local source = {}
for i, path in ipairs(manual.files "lua/prowl/*.lua lua/prowl/*/*.lua lua/prowl/*/*/*.lua") do
  source[i] = manual.read(path)
end
source = table.concat(source, "\n")

-- A function written in Lua is annotated where it stands. A native one needs a declaration.
local function has_types(group, name)
  local owner, value = escape(group.class:match "[%w_]+$"), group.functions[name]
  if source:find("\nfunction " .. owner .. "[.:]" .. name .. "%(") then return true end
  if source:find("\n%-%-%-@type fun[^\n]*\n" .. owner .. "%." .. name .. " =") then return true end
  local info = type(value) == "function" and debug.getinfo(value, "S")
  if not info or info.what ~= "Lua" then return false end
  local line = 0
  for text in manual.read(info.source:sub(2)):gmatch "([^\n]*)\n" do
    line = line + 1
    if line == info.linedefined - 1 then return text:match "^%s*%-%-%-@" ~= nil end
  end
end

describe("the manual #manual", function()
  local pages = {}
  for i, path in ipairs(manual.files "docs/*.md") do
    pages[i] = path ~= "docs/reference.md" and manual.read(path) or ""
  end
  pages = table.concat(pages, "\n") .. manual.read "docs/reference.md"

  for _, group in ipairs(groups) do
    it("explains and types every function of " .. group.class, function()
      for _, name in ipairs(group.names) do
        local mention = "`[^`\n]*" .. escape(group.prefix .. name) .. "%f[^%w_]"
        assert(pages:find(mention), group.prefix .. name .. " is on no page")
        assert(has_types(group, name), group.prefix .. name .. " has no types")
      end
    end)
  end
end)
