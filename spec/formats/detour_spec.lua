-- Detour itself wrote tiles-32.bin; the other two are that file with wide references and in the other byte order.
-- One tile has plain ground with a bump, and area 1. The other lies 0.25 higher and meets it at two T-junctions; it has
-- two polygons that touch without being neighbours, and a one-way connection of area 5 between them.
local prowl = require "prowl"
local support = require "spec.formats.support"

local decode, edit, refused = prowl.zone.decode, support.edit, support.assert_refused

describe("a Detour tile set", function()
  for _, name in ipairs { "tiles-32.bin", "tiles-64.bin", "tiles-big-endian.bin" } do
    describe("as " .. name, function()
      local zone = assert(prowl.zone.load(support.path(name)))

      it("has its area, inset and height detail", function()
        assert.same({ 160, 0.6 }, { zone:info().area, zone:info().inset })
        assert.same({ 5, 1, 3 }, { zone:nearest(5, 0, 3) })
      end)

      it("joins tiles across a step, and keeps a wall between polygons that only touch", function()
        assert.is_true(zone:can_walk(8, 0, 5, 12, 0.25, 5))
        assert.is_false(zone:can_walk(15, 0.25, 3, 17, 0.25, 3))
      end)

      it("has its areas", function()
        assert.is_true(zone:reachable({ 1, 0, 1 }, { 1, 0, 9 }))
        assert.is_false(zone:reachable({ 1, 0, 1 }, { 1, 0, 9 }, { costs = { area_1 = false } }))
      end)

      it("has its off-mesh connection", function()
        local near, far = { 12, 0.25, 5 }, { 19, 0.25, 5 }
        assert.same({ true, false }, { zone:reachable(near, far), (zone:reachable(far, near)) })
        assert.is_false(zone:reachable(near, far, { costs = { area_5 = false } }))
      end)
    end)
  end

  local set = support.read "tiles-32.bin"

  it("scales its inset and its step", function()
    local zone = assert(decode(set, { scale = 100 }))
    assert.equal(60, zone:info().inset)
    assert.is_true(zone:can_walk(800, 0, 500, 1200, 25, 500))
  end)

  it("may be one bare tile", function()
    local last = set:find("VAND", 50, true)
    assert.equal(60, assert(decode(set:sub(last))):info().area)
  end)

  it("mends detail triangles that overlap", function()
    local zone = assert(decode(edit(set, "\1\2\4\1\2\3\4\1", "\0\2\3\1\2\3\4\1")))
    assert.same({ 160, 2 }, { zone:info().area, zone:info().groups })
    assert.near(1, select(2, zone:nearest(5, 0, 3)), 1e-6)
  end)

  describe("with its connection changed", function()
    local HALF, TWO, NINE, TWENTY_AND_A_QUARTER = "\0\0\0\63", "\0\0\0\64", "\0\0\16\65", "\0\0\162\65"
    -- The connection is the file's last 36 bytes: two ends, and then a radius.
    local function reaches(floats, bytes)
      bytes = bytes or set
      for index, value in pairs(floats) do
        local at = #bytes - 36 + 4 * index
        bytes = bytes:sub(1, at - 4) .. value .. bytes:sub(at + 1)
      end
      return (assert(decode(bytes)):reachable({ 12, 0.25, 5 }, { 19, 0.25, 5 }))
    end

    it("joins an end that is within its radius of the ground", function()
      assert.is_true(reaches { [4] = TWENTY_AND_A_QUARTER, [7] = HALF })
      assert.is_false(reaches { [4] = TWENTY_AND_A_QUARTER, [7] = "\0\0\0\62" })
    end)

    it("joins no end that is higher above it than the agent climbs", function()
      assert.is_true(reaches { [5] = HALF })
      assert.is_false(reaches { [5] = TWO } or reaches { [2] = NINE })
    end)

    it("leaves it out where it has no flags", function()
      local kind = set:find("\2\69", 1, true) -- its polygon has 2 corners, type 1 and area 5
      assert.is_false(reaches({}, set:sub(1, kind - 3) .. "\0\0" .. set:sub(kind)))
    end)
  end)

  it("is refused with the cause", function()
    refused("tile cache (TSET)", edit(set, "TESM", "TEST"))
    refused("set version 0x8801", edit(set, "TESM\1\0", "TESM\1\136"))
    refused("tile 1 of 2: Detour tile version 0x8807", edit(set, "VAND\7\0", "VAND\7\136"))
    refused("polygon 0: its height detail is damaged", edit(set, "\1\2\4\1", "\1\2\9\1"))
    refused("y up", set, { up = "z" })
    for size = 8, #set - 1 do
      refused("cut short", set:sub(1, size))
    end
  end)
end)
