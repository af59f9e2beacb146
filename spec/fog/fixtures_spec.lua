-- Saves of a zone's fog from each version. The fixtures are never renewed.
local prowl = require "prowl"

local function open(name, options)
  local file = assert(io.open("spec/fixtures/" .. name, "rb"))
  local fog = assert(prowl.fog.decode(file:read "*a", options))
  file:close()
  return fog
end

local function storeys(x)
  local vertices, faces = {}, {}
  for floor = 0, 1 do
    for corner = 0, 3 do
      vertices[#vertices + 1] = { x + (corner % 3 == 0 and 0 or 16), 3 * floor, corner < 2 and 16 or 0 }
    end
    faces[floor + 1] = { 4 * floor + 1, 4 * floor + 2, 4 * floor + 3, 4 * floor + 4 }
  end
  return assert(prowl.zone.new { vertices = vertices, faces = faces })
end

describe("a zone's fog that was saved", function()
  it("in version 1 opens with its zone, or without", function()
    local rows = { "....#.....", "....#.....", "..........", "....#....." }
    local zone = assert(prowl.zone.from_grid(prowl.grid.from_rows(rows, { cell_size = 16 }), { radius = 4 }))
    for _, options in ipairs { { zone = zone }, {} } do
      local fog = open("fog-zone-1.bin", options)
      fog:update(1)
      assert.same({ 24, 12 }, { fog:size() })
      assert.same(
        { "explored", "visible", "hidden" },
        { fog:state_at(140, 10), fog:state_at(50, 10), fog:state_at(100, 10) }
      )
      assert.same({ true, true }, { fog:is_opaque(4, 9), fog:get("thief"):is_visible() })
    end
  end)

  -- A scout had been upstairs in a piece 96 away, which then left. Now it is downstairs, and a thief lingers upstairs.
  it("in version 2 opens with its floors, its edits and the ground that it had left", function()
    local zone = storeys(0)
    local fog = open("fog-2.bin", { zone = zone })
    assert.same({ 2, 0.5, 0.25 }, { fog:floors(), fog:cell_size(), fog:settings().fade })
    assert.same({ "visible", "hidden" }, { fog:state_at(6, 0, 4), fog:state_at(6, 3, 4) })
    assert.same({ true, true }, { fog:is_opaque(30, 30), fog:is_shared(1, 3) })
    assert.same({ true, 2 }, { fog:get("thief"):is_visible(), fog:get("thief"):height() })
    assert(zone:attach(storeys(96)))
    fog:update(1)
    assert.same({ "hidden", "explored" }, { fog:state_at(100, 0, 4), fog:state_at(100, 3, 4) })
    assert.is_false(fog:get("thief"):is_visible())
    assert.equal("visible", open("fog-2.bin"):state_at(6, 0, 4))
  end)
end)
