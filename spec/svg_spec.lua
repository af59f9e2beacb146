local prowl = require "prowl"
local raises = require "spec.support.raises"
local svg = require "prowl.svg"
local text = require "prowl.text"

-- Ten pixels a unit, inside a margin of 16.
local function sheet(options)
  options = options or {}
  return svg.new { min = options.min or { 0, 0 }, max = options.max or { 10, 5 }, size = 132, flip = options.flip }
end

local function count(picture, pattern) return select(2, picture:encode():gsub(pattern, "")) end

describe("prowl.svg", function()
  it("places shapes in pixels", function()
    local picture = sheet()
      :line({ 0, 0, 10, 5 })
      :polygon({ { 1, 1 }, { x = 2, y = 1 }, { 2, 2.25 } }, { fill = "red" })
      :rectangle({ 1, 2 }, 3, 1)
      :circle({ 5, 2 }, 1.5, { opacity = 0.5 })
      :encode()
    assert.matches('d="M16,16 116,66" fill="none"', picture, 1, true)
    assert.matches('d="M26,26 36,26 36,38.5Z" fill="red"', picture, 1, true)
    assert.matches('x="26" y="36" width="30" height="10"', picture, 1, true)
    assert.matches('cx="66" cy="36" r="15".*opacity="0.5"', picture)
  end)

  it(
    "draws upward when flipped",
    function()
      assert.matches('x="26" y="36" width="30" height="20"', sheet({ flip = true }):rectangle({ 1, 1 }, 3, 2):encode())
    end
  )

  it("is the same far from the origin", function()
    local far = sheet({ min = { 5e5, 5e5 }, max = { 5e5 + 10, 5e5 + 5 } }):marker { 5e5 + 0.125, 5e5 + 1 }
    assert.equal(sheet():marker({ 0.125, 1 }):encode(), far:encode())
  end)

  it("tells floors apart, and dashes a path under a bridge", function()
    local zone = assert(prowl.zone.load "data/keep.obj")
    local function path(...) return svg.new({ zone = zone }):path(zone:find_path(...)) end
    assert.equal(1, count(path(26, 0, 20, 26, 0, 28), "dasharray"))
    assert.equal(0, count(path(22, 3, 24, 30, 3, 24), "dasharray"))

    local function triangles(heights) return count(svg.new({ zone = zone }):zone { heights = heights }, "Z") end
    assert.equal(zone:info().polygons, triangles())
    assert.equal(zone:info().polygons, triangles { 0, 2.9 } + triangles { 2.9, 3 })
    assert.is_true(triangles { 2.9, 3 } > 0 and triangles { 0, 2.9 } > 0)
    assert.matches('fill="#deeaf3".*fill="#6296c8".*height 0.*height 3', svg.new({ zone = zone }):zone():encode())
  end)

  it("keeps text and colours inside their quotes", function()
    local picture = sheet():text({ 1, 1 }, "<a&b>", { fill = '"/><script' }):encode()
    assert.matches('fill="&quot;/&gt;&lt;script">&lt;a&amp;b&gt;</text>', picture, 1, true)
  end)

  it("raises for misuse", function()
    raises("'zone'", function() svg.new {} end)
    raises("'max'", function() svg.new { min = { 0, 0 }, max = { 0, 1 } } end)
    raises("'point'", function() sheet():marker { 0 / 0, 1 } end)
    raises("'point'", function() sheet():line { 1, 2, 3 } end)
    raises("unknown option 'colour'", function() sheet():circle({ 1, 1 }, 1, { colour = "red" }) end)
    raises("no zone", function() sheet():zone() end)
  end)
end)

describe("prowl.text", function()
  it("keeps UTF-8, and replaces what is not", function()
    local valid = "a\195\169\226\130\172\240\159\144\136"
    assert.equal(valid, text.utf8(valid))
    for bytes in ("\233 \128 \192\128 \237\160\128 \226\130 \244\144\128\128 \239\191\191"):gmatch "[^ ]+" do
      assert.equal(("\239\191\189"):rep(#bytes) .. "z", text.utf8(bytes .. "z"))
    end
  end)
end)

describe("a picture of a game", function()
  local world = require "spec.support.busy_scene"()

  local function matches(markup, pattern) return select(2, markup:gsub(pattern, "")) end

  it("colours doors by their state, and shows what else was added", function()
    local markup = prowl.svg.new({ zone = world.zone }):zone():encode()
    for _, color in ipairs { "#f24033", "#f2a626", "#59b340", "#33bfcc", "#d9b373" } do
      assert.equal(1, matches(markup, 'fill="' .. color), color)
    end
    assert.equal(1, matches(markup, 'stroke="#8c8cf2"'))
    assert.equal(0, matches(prowl.svg.new({ zone = world.zone }):zone({ members = false }):encode(), "#f24033"))
  end)

  it("shows who is aware, who waits and who is stranded, and changes nothing", function()
    local before = world:encode()
    local markup = prowl.svg.new({ zone = world.zone }):world(world):encode()
    assert.equal(1, matches(markup, ">alert<"))
    assert.equal(0, matches(prowl.svg.new({ zone = world.zone }):world(world, { team = 2 }):encode(), ">alert<"))
    markup = prowl.svg.new({ zone = world.zone }):crowd(world.crowd):encode()
    assert(matches(markup, 'stroke="#ff8cbf"') >= 2, "no line to the door and the link")
    assert.equal(1, matches(markup, 'fill="#ff4d40"'))
    assert.is_true(before == world:encode())
  end)

  it("draws each cell of a grid, and shades a fog in runs", function()
    local grid = assert(prowl.grid.from_rows({ "..#.", "..#." }, { orientation = "hexagonal" }))
    local markup = prowl.svg.new({ grid = grid }):grid(grid):encode()
    assert.same({ 2, 8 }, { matches(markup, 'fill="#737885"'), matches(markup, 'fill="none"') })
    grid = assert(prowl.grid.from_rows { "..#..", "..#.." })
    local fog = prowl.fog.new { grid = grid }
    fog:add_explorer { position = { 0.5, 0.5 }, radius = 9 }
    fog:update(0)
    markup = prowl.svg.new({ grid = grid, size = 132 }):fog(fog):encode()
    assert.equal("M76,16 116,16 116,36 76,36ZM76,36 116,36 116,56 76,56Z", markup:match 'class="hidden".- d="(.-)"')
  end)
end)
