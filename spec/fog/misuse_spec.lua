local prowl = require "prowl"
local raises = require "spec.support.raises"

describe("misusing a fog", function()
  local fog, explorer, stalker

  before_each(function()
    fog = prowl.fog.new { width = 8, height = 6 }
    explorer = fog:add_explorer { id = "eye", position = { 1, 1 }, radius = 3 }
    stalker = fog:add_stalker { position = { 2, 2 } }
  end)

  it("is refused when making one", function()
    local grid = prowl.grid.new(4, 4)
    local zone = assert(prowl.zone.from_grid(grid))
    raises("give a 'zone', a 'grid', or a 'width' and a 'height'", function() prowl.fog.new {} end)
    raises("'height' must be", function() prowl.fog.new { width = 3 } end)
    raises(
      "'margin' is for a fog made from a zone",
      function() prowl.fog.new { zone = zone, grid = grid, margin = 1 } end
    )
    raises("'cell_size' comes from the grid", function() prowl.fog.new { grid = grid, cell_size = 2 } end)
    raises("'width' comes from the zone", function() prowl.fog.new { zone = zone, width = 2 } end)
    raises("'zone' must be a Zone", function() prowl.fog.new { zone = grid } end)
    raises("use larger cells", function() prowl.fog.new { zone = zone, cell_size = 1e-15 } end)
    raises("use larger cells", function() prowl.fog.new { width = 8000, height = 8000 } end)
    raises("'mode' must be", function() prowl.fog.new { grid = grid, mode = "exact" } end)
    raises("each from 0 to 1", function() prowl.fog.new { grid = grid, color = { 255, 0, 0 } } end)
    raises("colour", function() prowl.fog.new { grid = grid, colour = { 0, 0, 0 } } end)
  end)

  it("is refused when adding or changing members, which stay as they were", function()
    raises("give a 'position' or an 'agent'", function() fog:add_stalker {} end)
    raises("'radius' must be", function() fog:add_explorer { position = { 1, 1 } } end)
    raises("'agent' must be an Agent", function() fog:add_explorer { agent = stalker, radius = 1 } end)
    raises("'eye' is already in use", function() fog:add_stalker { id = "eye", position = { 1, 1 } } end)
    raises("'team' must be", function() stalker:set { radius = 2, team = 65 } end)
    raises("'angle' must be", function() explorer:set { radius = 9, angle = 0 / 0 } end)
    raises("'id'", function() explorer:set { id = 4 } end)
    assert.are.same({ radius = 0, linger = 0, team = 2 }, stalker:settings())
    assert.are.same({ 1, 3, 2 * math.pi, 0, 0, "basic", 0 }, {
      explorer:team(),
      explorer:radius(),
      explorer:angle(),
      explorer:heading(),
      explorer:height(),
      explorer:mode(),
      stalker:linger(),
    })
    assert.are.equal("Fog(8 by 6, 1 explorers, 1 stalkers)", tostring(fog))
  end)

  it("is refused in its methods", function()
    raises("fog:update: 'dt' must be", function() fog:update(-1) end)
    raises("fog:update: 'dt' must be", function() fog:update() end)
    raises("'column' must be", function() fog:set_opaque(9, 1, true) end)
    raises("'team' must be", function() fog:state_at(1, 1, 0) end)
    raises("'on' must be", function() fog:share(1, 2) end)
    raises("'blur' must be", function() fog:pixels { blur = 9 } end)
    raises("surplus", function() explorer:can_see(stalker, 1) end)
    for _, image in ipairs { {}, "pixels", io.stdout, fog } do
      raises("a LÖVE ImageData or a Defold buffer", function() fog:write_pixels(image) end)
    end
  end)

  it("is refused through removed handles, even if removed while a point is read", function()
    stalker:remove()
    raises("this Stalker was removed", function() explorer:can_see(stalker) end)
    local trap = {
      position = function()
        explorer:remove()
        return 1, 1
      end,
    }
    raises("this Explorer was removed", function() explorer:set_position(trap) end)
  end)
end)
