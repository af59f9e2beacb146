local command = require "spec.cli.command"
local json = require "dkjson"
local prowl = require "prowl"

local run, file = command.run, command.file

-- A 4 by 3 floor whose faces share no vertex, and a speck far from it.
local LOOSE = "v 0 0 0\nv 0 0 3\nv 4 0 3\nv 0 0 0\nv 4 0 3\nv 4 0 0\nf 1 2 3\nf 4 5 6\n"
  .. "v -9 0 0\nv -9 0 0.2\nv -8.8 0 0\nf 7 8 9\n"
local TILED = [[{"type":"map","orientation":"orthogonal","width":3,"height":2,"tilewidth":10,"tileheight":10,
  "tilesets":[{"firstgid":1,"name":"tiles","tilewidth":10,"tileheight":10,"tilecount":1}],
  "layers":[{"type":"tilelayer","name":"Rocks","width":3,"height":2,"data":[0,1,0,0,0,0]}]}]]
local HOSTILE = '<script>&"\\\27[31m\n'

local function report(expected_code, ...)
  local words = { ... }
  words[#words + 1] = "--json"
  local code, output, errors = run((table.unpack or unpack)(words))
  assert.equal(expected_code, code, errors)
  local value, position = json.decode(output)
  assert.equal("\n", output:sub(position))
  return value
end

local function refuses(expected_code, text, ...)
  local code, output, errors = run(...)
  assert.equal(expected_code, code, errors)
  assert.equal("", output)
  assert.matches(text, errors, 1, true)
  assert.not_matches("traceback", errors)
end

local function islands()
  local zone = prowl.zone.from_shapes {
    walkable = { { x = 0, y = 0, width = 4, height = 4 }, { x = 8, y = 0, width = 4, height = 4 } },
  }
  zone:add_link { from = { 3, 2 }, to = { 9, 2 }, kind = HOSTILE }
  return file("islands.json", zone:encode())
end

describe("the prowl command #unix", function()
  setup(command.open_scratch)
  teardown(command.close_scratch)

  it("has help for itself and each command, and a version", function()
    for _, name in ipairs { "info", "bake", "path", "draw" } do
      local code, output = run(name, "--help")
      assert.equal(0, code)
      assert.matches("^Usage: prowl " .. name .. " FILE.*%-%-json.*Exit codes", output)
    end
    assert.matches("info.*bake.*path.*draw", (select(2, run "--help")))
    assert.same({ 0, "prowl " .. prowl.version .. "\n", "" }, { run "--version" })
  end)

  it("exits with 2 for a mistake on the command line", function()
    local mesh = file("loose.obj", LOOSE)
    refuses(2, "a command is required")
    refuses(2, "Did you mean 'info'", "inof", mesh)
    refuses(2, "'1,5' is not a number", "info", mesh, "--scale", "1,5")
    refuses(2, "--scale must be a positive number", "info", mesh, "--scale", "-1")
    refuses(2, "--radius does not apply", "info", mesh, "--radius", "1")
    refuses(2, "--from must be X,Y,Z", "path", mesh, "--from", "1,1", "--to", "2,0,2")
    refuses(2, "--to must be X,Y,Z", "draw", mesh, "--from", "1,0,1", "-o", file "half.svg")
    refuses(2, "--size must be", "draw", mesh, "--size", "1", "-o", file "small.svg")
    refuses(2, "would replace", "bake", mesh, "-o", command.scratch .. "/./loose.obj")
    assert.equal(LOOSE, command.read(mesh))
    assert.matches("missing argument", report(2, "info").error)
  end)

  it("exits with 1 for a file that cannot be read or written, and names it", function()
    refuses(1, "absent.obj", "info", file "absent.obj")
    refuses(1, "broken.obj: line 2", "info", file("broken.obj", "v 0 0 0\nf 1 2 3\n"))
    refuses(1, "cannot be written", "draw", "data/keep.obj", "-o", file "no/such/folder.svg")
    assert.matches("absent.obj", report(1, "info", file "absent.obj").error, 1, true)
  end)

  it("reports groups, repairs and warnings", function()
    local mesh = file("loose.obj", LOOSE)
    local info = report(0, "info", mesh)
    assert.same({ 3, 2, 2 }, { info.polygons, #info.groups, info.repairs.welded })
    assert.near(12, info.groups[1].area, 1e-9)
    assert.near(0.02, info.groups[2].area, 1e-9)
    assert.same({ "unreachable", "specks" }, { info.warnings[1].kind, info.warnings[2].kind })

    local code, output = run("info", mesh, "--strict")
    assert.equal(3, code)
    assert.matches("Groups: 2.*2 vertices welded.*Warning: 1 of 2 groups cannot be reached", output)
    assert.same({ 0, "", "" }, { run("info", "data/keep.obj", "--strict", "--quiet") })
  end)

  it("finds the library's path, to the last bit", function()
    local found = report(0, "path", "data/keep.obj", "--from", "2,0,2", "--to", "40,3,25")
    local path = prowl.zone.load("data/keep.obj"):find_path(2, 0, 2, 40, 3, 25)
    assert.same({ path:length(), #path, { 40, 3, 25 } }, { found.length, #found.points, found.points[#path] })
  end)

  it("exits with 3 where there is no path, and takes negative coordinates", function()
    local mesh = file("loose.obj", LOOSE)
    assert.equal("unreachable", report(3, "path", mesh, "--from", "-8.99,0,0.01", "--to", "1,0,1").reason)
    assert.near(4, report(3, "path", mesh, "--from", "1,0,1", "--to", "5,0,1").nearest[1], 1e-3)
    assert.is_true(report(0, "path", mesh, "--from", "1,0,1", "--to", "5,0,1", "--partial").partial)
  end)

  it("takes links at the given costs", function()
    local zone = islands()
    local found = report(0, "path", zone, "--from", "1,2", "--to", "11,2")
    assert.same({ 10, 2, HOSTILE }, { found.length, found.links[1].point, found.links[1].kind })
    assert.is_false(report(3, "path", zone, "--from", "1,2", "--to", "11,2", "--cost", HOSTILE .. "=false").found)
  end)

  it("keeps names as text in JSON, in SVG and on the terminal", function()
    local zone = islands()
    assert.equal(HOSTILE, report(0, "info", zone).links[1].kind)
    assert.not_matches("\27", (select(2, run("info", zone))), 1, true)
    local code, picture = run("draw", zone, "-o", "-", "--title", "caf\233</text>")
    assert.equal(0, code)
    assert.matches(">&lt;script&gt;&amp;&quot;", picture, 1, true)
    assert.matches(">caf\239\191\189&lt;/text&gt;<", picture, 1, true)
    assert.not_matches("[\27\233]", picture)
    assert.matches("caf\239\191\189", report(1, "info", "caf\233").error, 1, true)
  end)

  it("draws the mesh, its groups, its links and a path", function()
    local drawn = report(0, "draw", islands(), "-o", file "out.svg", "--from", "1,2", "--to", "11,2")
    local picture = command.read(file "out.svg")
    assert.equal(#picture, drawn.output_bytes)
    assert.matches('"ground".*"walls".*"link".*"path".*>start<.*>group 2<.*>Length 10, ', picture)
  end)

  it("bakes maps and grids into zones that load", function()
    local map, saved = file("map.tmj", TILED), file "saved.json"
    refuses(1, "--solid", "bake", map, "-o", saved)
    assert.equal("tiled", report(0, "bake", map, "--solid", "Rocks", "--index", "-o", saved).kind)
    assert.equal(500, prowl.zone.load(saved):info().area)
    assert.is_true(prowl.zone.load(saved):is_prepared())
    assert.equal("navmesh", report(0, "bake", saved, "-o", file "saved.obj").kind)
    assert.matches("\nv ", command.read(file "saved.obj"))
    assert.equal(600, report(0, "info", map, "--no-solid").area)

    assert.equal(5, report(0, "info", file("a.map", "type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n")).area)
    assert.equal(12, report(0, "info", file("a.csv", "0,1\n0,0\n"), "--as", "grid", "--cell-size", "2").area)
  end)

  it("bakes a level with a progress bar, or says what baking needs", function()
    local level = file("floor.obj", "v 0 0 0\nv 0 0 20\nv 20 0 20\nv 20 0 0\nf 1 2 3 4\n")
    local code, output, errors = run("bake", level, "-o", "-", "--radius", "1", "--slope", "30", "--progress")
    if not pcall(require, "prowl_bake") then
      assert.equal(1, code)
      return assert.matches("librecast-dev", errors, 1, true)
    end
    assert.equal(0, code, errors)
    assert.matches("\rBaking %[#+%] 100%%\n", errors)
    local zone = assert(prowl.zone.decode(output))
    assert.same({ 1, true, false }, { zone:info().inset, zone:contains(10, 0, 10), zone:contains(0.5, 0, 10) })
    assert.equal("", (select(3, run("bake", level, "-o", file "floor.json"))))
  end)
end)
