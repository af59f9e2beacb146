-- Runs each page's Lua blocks in order, in one environment. A block that starts "-- in HOST" is only compiled.
local files = require "prowl.files"
local manual = require "spec.docs.manual"

local function compile(code, name, environment)
  if not setfenv then return assert(load(code, name, "t", environment)) end
  return setfenv(assert(loadstring(code, name)), environment)
end

-- The page with everything but the blocks to run blanked out, so that errors carry the page's own lines.
local function program_of(page, text)
  local parts = {}
  for prose, language, code in text:gmatch "(.-)```(%w*)\n(.-)```" do
    local runs = language == "lua" and not code:match "^%-%- in "
    if language == "lua" then compile(code, "@" .. page, {}) end
    parts[#parts + 1] = prose:gsub("[^\n]", "") .. "\n" .. (runs and code or code:gsub("[^\n]", ""))
  end
  return table.concat(parts)
end

describe("the manual #manual", function()
  local read, write = files.read, files.write

  -- What a snippet saves stays in memory.
  before_each(function()
    local saved = {}
    files.write = function(path, bytes)
      saved[path] = bytes
      return true
    end
    files.read = function(path, ...)
      if saved[path] then return saved[path] end
      return read(path, ...)
    end
  end)

  after_each(function()
    files.read, files.write = read, write
  end)

  for _, page in ipairs(manual.files "README.md docs/*.md docs/reference/*.md") do
    local text = manual.read(page)

    it("has snippets that run, in " .. page, function()
      local environment = setmetatable({ print = function() end }, { __index = _G })
      assert.has_no.errors(compile(program_of(page, text), "@" .. page, environment))
    end)

    it("has links that lead somewhere, in " .. page, function()
      for target in text:gsub("```.-```", ""):gmatch "%]%(([^)#:]+)[)#]" do
        local file = io.open((page:match "^.*/" or "") .. target)
        assert(file, page .. " links to " .. target):close()
      end
    end)
  end
end)
