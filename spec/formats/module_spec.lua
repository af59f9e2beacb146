-- A game pays only for the readers that it uses. Each case runs in a process of its own.
local files = require "prowl.files"
local support = require "spec.formats.support"

local function run(script)
  local path = support.scratch_folder "modules" .. "/script.lua"
  assert(files.write(path, script))
  local pipe = assert(io.popen(("%s %s 2>&1"):format(arg[-1], path)))
  local output = pipe:read "*a"
  pipe:close()
  return output
end

local COUNT = [[
  local count = 0
  for name in pairs(package.loaded) do count = count + (name:find "^prowl" and 1 or 0) end
  io.write(count, " ", tostring(package.loaded.prowl_import ~= nil))
]]

describe("the module prowl_import #unix", function()
  it("is not loaded for a saved zone", function()
    local script = "assert(require('prowl').zone.load 'spec/fixtures/formats/indexed-1.json'):find_path(1, 1, 19, 9)"
    assert.equal("7 false", run(script .. COUNT))
  end)

  it(
    "makes eight modules for an OBJ",
    function()
      assert.equal(
        "8 true",
        run("assert(require('prowl').zone.load 'data/keep.obj'):find_path(2, 0, 2, 40, 3, 25)" .. COUNT)
      )
    end
  )

  it("is named by each call that misses it", function()
    local output = run [[
      local prowl = require "prowl"
      package.cpath = ""
      print(prowl.zone.load "data/keep.obj")
      print(prowl.zone.from_tiled "data/cellar.tmx")
      print(prowl.grid.from_ldtk "data/cellar.ldtk")
      print(prowl.grid.decode "..#")
    ]]
    assert.equal(4, select(2, output:gsub("nil\t[^\n]*needs the module prowl_import", "")), output)
  end)

  it(
    "is found as a global, as Defold has it",
    function()
      assert.equal(
        "3",
        run [[
      local prowl = require "prowl"
      prowl_import = require "prowl_import"
      package.loaded.prowl_import, package.cpath = nil, ""
      io.write((prowl.grid.decode "..#":size()))
    ]]
      )
    end
  )
end)
