local prowl = require "prowl"
local scene = require "spec.support.fog_scene"
local sight = require "spec.support.sight"

local function played(frames, options)
  options = options or {}
  options.width, options.height = scene.WIDTH, scene.HEIGHT
  local fog = prowl.fog.new(options)
  for frame = 1, frames do
    scene.play(fog, frame)
  end
  return fog
end

local function hold_together(original, loaded, first, last)
  assert.is_true(scene.knowledge(original) == scene.knowledge(loaded))
  for frame = first, last do
    scene.play(original, frame)
    scene.play(loaded, frame)
    loaded:sync()
    assert.are.same(sight.events(original), sight.events(loaded))
    assert.is_true(original:encode() == loaded:encode(), "frame " .. frame)
  end
end

local function walled_zone()
  local floor = { x = 0, y = 0, width = 20, height = 10 }
  return assert(prowl.zone.from_shapes { walkable = { floor }, walls = { { 10.2, 0, 10.2, 10 } } })
end

describe("a saved fog", function()
  it("goes on as the original does", function()
    for _, frames in ipairs { 1, 9, 30 } do
      local fog = played(frames)
      hold_together(fog, assert(prowl.fog.decode(fog:encode())), frames + 1, frames + 25)
    end
  end)

  it("goes on as the original does in the background #threads", function()
    local fog = played(9)
    hold_together(fog, assert(prowl.fog.decode(fog:encode(), { async = true, threads = 2 })), 10, 30)
  end)

  it("keeps its settings and its light", function()
    local fog =
      played(3, { mode = "accurate", fade = 0.5, color = { 0.2, 0.4, 0.6, 0.8 }, cell_size = 2, plane = "xz" })
    fog:update(1)
    local loaded = assert(prowl.fog.decode(fog:encode()))
    assert.are.same(fog:settings(), loaded:settings())
    assert.are.same({ fog:bounds() }, { loaded:bounds() })
    assert.is_true(fog:pixels() == loaded:pixels())
  end)

  it("is compact", function()
    local fog = prowl.fog.new { width = 1024, height = 1024 }
    fog:add_explorer { position = { 500, 500 }, radius = 100 }
    fog:reveal { x = 200, y = 200, radius = 150 }
    fog:set_height(7, 7, 2)
    fog:update(0)
    assert.is_true(#fog:encode() < 8000)
  end)

  it("follows its grid again, with the edits made since", function()
    local grid = assert(prowl.grid.from_rows { ".#..." })
    local fog = prowl.fog.new { grid = grid }
    fog:set_opaque(5, 1, true)
    local bytes = fog:encode()
    grid:set_blocked(2, 1, false)
    local tied, loose = assert(prowl.fog.decode(bytes, { grid = grid })), assert(prowl.fog.decode(bytes))
    grid:set_blocked(3, 1, true)
    assert.are.same({ false, true, true }, { tied:is_opaque(2, 1), tied:is_opaque(3, 1), tied:is_opaque(5, 1) })
    assert.are.same({ true, false, true }, { loose:is_opaque(2, 1), loose:is_opaque(3, 1), loose:is_opaque(5, 1) })
    assert.are.same(
      { nil, "the saved fog, of 5 by 1 cells, was not made from this grid" },
      { prowl.fog.decode(bytes, { grid = prowl.grid.new(6, 1) }) }
    )
    assert.matches("not made from this zone", select(2, prowl.fog.decode(bytes, { zone = walled_zone() })))
  end)

  it("keeps a zone's walls, and finds its agents by id", function()
    local zone = walled_zone()
    local crowd = prowl.crowd.new(zone, { defaults = { radius = 0.4, speed = 1 } })
    local fog = prowl.fog.new { zone = zone, cell_size = 1 }
    fog:add_explorer { id = "eye", agent = crowd:add { id = "scout", position = { 2, 2 } }, radius = 30 }
    fog:add_stalker { id = "lost", agent = crowd:add { id = "gone", position = { 5, 5 } } }
    local bytes = fog:encode()
    crowd:get("gone"):remove()
    crowd = assert(prowl.crowd.decode(crowd:encode(), { zone = zone }))
    local tied, loose = assert(prowl.fog.decode(bytes, { zone = zone, crowd = crowd })), assert(prowl.fog.decode(bytes))
    crowd:get("scout"):teleport(18, 2)
    tied:update(0)
    loose:update(0)
    assert.are.same({ "##########.........." }, { sight.picture(tied)[1] })
    assert.are.same({ "..........##########" }, { sight.picture(loose)[1] })
    assert.are.same({ false, true }, { tied:get("lost"):is_present(), loose:get("lost"):is_present() })
  end)

  it("is refused when cut short or damaged", function()
    local bytes = played(2):encode()
    for size = 0, #bytes - 1, 97 do
      assert.is_nil(prowl.fog.decode(bytes:sub(1, size)))
    end
    assert.matches("damaged", select(2, prowl.fog.decode(bytes:sub(1, 99) .. "?" .. bytes:sub(101))))
    assert.matches("version 3", select(2, prowl.fog.decode("PFOG\3" .. bytes:sub(6))))
    assert.matches("not a saved fog", select(2, prowl.fog.decode "hello"))
  end)

  it("of version 1 still opens", function()
    local file = assert(io.open("spec/fixtures/fog-1.bin", "rb"))
    local fog = assert(prowl.fog.decode(file:read "*a"))
    file:close()
    assert.are.same({ "---.....####", "---.....####" }, sight.picture(fog))
    assert.are.same({ "###########-", "###########-" }, sight.picture(fog, 3))
    assert.are.same({ "accurate", 0.5, 2 }, { fog:settings().mode, fog:settings().fade, fog:height(12, 1) })
    assert.is_false(fog:line_of_sight(6.5, 0.5, 8.5, 0.5))
    local thief = fog:get "thief"
    assert.are.same({ true, 0.25, 0.5, 1 }, { thief:is_visible(), thief:last_seen_age(), thief:last_seen() })
    fog:update(1)
    assert.are.same({ "concealed thief 1" }, sight.events(fog))
    assert.are.same({ "---.....####", "---.....####" }, sight.picture(fog))
  end)
end)

describe("restoring a fog", function()
  it("goes back in place, and then on as the original did", function()
    local fog = played(10)
    local bytes = fog:encode()
    for frame = 100, 130 do
      scene.play(fog, frame)
    end
    assert.is_true(fog:restore(bytes))
    hold_together(played(10), fog, 11, 30)
  end)

  it("keeps the handles whose ids survive, and no others", function()
    local fog = prowl.fog.new { width = 9, height = 9 }
    local first = fog:add_stalker { id = "first", position = { 1, 1 } }
    local moved = fog:add_explorer { id = "moved", position = { 2, 2 }, radius = 1 }
    fog:add_stalker { id = "changed", position = { 3, 3 } }
    local bytes = fog:encode()
    first:remove()
    moved:remove()
    fog:get("changed"):remove()
    moved = fog:add_explorer { id = "moved", position = { 7, 7 }, radius = 5 }
    local changed = fog:add_explorer { id = "changed", position = { 7, 7 }, radius = 5 }
    local later = fog:add_stalker { id = "later", position = { 7, 7 } }
    moved.data = "mine"
    assert.is_true(fog:restore(bytes))
    assert.are.equal(moved, fog:get "moved")
    assert.are.same({ "mine", 1, 2, 2 }, { moved.data, moved:radius(), moved:position() })
    assert.are.same({ 1, 1 }, { fog:get("first"):position() })
    for _, gone in ipairs { first, changed, later } do
      assert.matches("(removed)", tostring(gone), 1, true)
    end
  end)

  it("finds agents in the crowd that it knew", function()
    local zone = walled_zone()
    local crowd = prowl.crowd.new(zone, { defaults = { radius = 0.4, speed = 1 } })
    local fog, agent = prowl.fog.new { zone = zone, cell_size = 1 }, crowd:add { position = { 2, 2 } }
    local explorer = fog:add_explorer { id = "eye", agent = agent, radius = 3 }
    local bytes = fog:encode()
    explorer:remove()
    assert.is_true(fog:restore(bytes))
    agent:teleport(15, 5)
    fog:update(0)
    assert.are.equal("visible", fog:state_at(agent))
  end)

  it("changes nothing if it fails, or only checks", function()
    local fog = played(5)
    local before = fog:encode()
    assert.is_nil(fog:restore(before:sub(1, -2)))
    assert.matches("other axes", select(2, fog:restore(played(1, { plane = "xz" }):encode())))
    assert.is_true(fog:restore(played(2):encode(), { check = true }))
    assert.is_true(before == fog:encode())
  end)
end)
