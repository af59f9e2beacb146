local prowl = require "prowl"
local scene = require "spec.support.fog_scene"
local seeded = require "spec.support.random"

local LIGHT = { hidden = 0, explored = 128, visible = 255 }

local function bytes(text) return { text:byte(1, -1) } end

-- Cell 1 is explored, cell 2 stays visible, cell 3 is newly visible and cell 4 is hidden.
local function four_cells(options)
  options.width, options.height = 4, 1
  local fog = prowl.fog.new(options)
  fog:add_explorer { position = { 1.5, 0.5 }, radius = 0 }
  local explorer = fog:add_explorer { position = { 0.5, 0.5 }, radius = 0 }
  fog:update(10)
  explorer:set_position(2.5, 0.5)
  fog:update(0)
  return fog
end

local function played()
  local fog = prowl.fog.new { width = scene.WIDTH, height = scene.HEIGHT, color = { 0.2, 0.4, 0.6 } }
  for frame = 1, 8 do
    scene.play(fog, frame)
  end
  return fog
end

local function tent_blur(pixels, radius, x, y)
  local sum = 0
  for down = -radius, radius do
    for across = -radius, radius do
      local column = math.min(math.max(x + across, 0), scene.WIDTH - 1)
      local row = math.min(math.max(y + down, 0), scene.HEIGHT - 1)
      local weight = (radius + 1 - math.abs(across)) * (radius + 1 - math.abs(down))
      sum = sum + weight * pixels:byte(row * scene.WIDTH + column + 1)
    end
  end
  return sum / (radius + 1) ^ 4
end

describe("a fog's pixels", function()
  it("can be had for a region, just as they are in the whole", function()
    local fog, random = played(), seeded(9)
    for _ = 1, 40 do
      local options = { blur = random.pick { 0, 1, 8 }, layout = random.pick { "light", "mask", "overlay" } }
      local column, row = random.integer(1, scene.WIDTH), random.integer(1, scene.HEIGHT)
      local region =
        { column, row, random.integer(1, scene.WIDTH - column + 1), random.integer(1, scene.HEIGHT - row + 1) }
      local whole, size, rows = fog:pixels(options), options.layout == "light" and 1 or 4, {}
      for y = row, row + region[4] - 1 do
        local first = size * ((y - 1) * scene.WIDTH + column - 1)
        rows[#rows + 1] = whole:sub(first + 1, first + size * region[3])
      end
      fog:pixels { team = 2, layout = "mask" } -- leaves other pixels in the fog's scratch
      options.region = region
      assert(table.concat(rows) == fog:pixels(options), "the region differs")
    end
    assert.error_matches(function() fog:pixels { region = { 100, 1, 52, 1 } } end, "must lie in the fog")
  end)

  it("come in three layouts", function()
    local fog = four_cells { color = { 1, 0, 0.2, 0.8 } }
    assert.are.same({ 128, 255, 255, 0 }, bytes(fog:pixels()))
    assert.are.same({ 0, 0, 0, 0 }, bytes(fog:pixels { team = 9, blur = true }))
    assert.are.same(
      { 255, 0, 255, 0, 255, 255, 255, 0, 255, 255, 0, 255, 0, 0, 0, 0 },
      bytes(fog:pixels { layout = "mask" })
    )
    assert.are.same(
      { 255, 0, 51, 102, 255, 0, 51, 0, 255, 0, 51, 0, 255, 0, 51, 204 },
      bytes(fog:pixels { layout = "overlay" })
    )
    fog:update(0)
    assert.are.same(
      { 255, 0, 0, 0, 255, 255, 255, 0, 255, 255, 255, 0, 0, 0, 0, 0 },
      bytes(fog:pixels { layout = "mask" })
    )
  end)

  it("match the cells, row 1 first", function()
    local fog, light, overlay, explored = played(), {}, {}, {}
    for row = 1, scene.HEIGHT do
      for column = 1, scene.WIDTH do
        local level = LIGHT[fog:cell(column, row, 2)]
        light[#light + 1] = string.char(level)
        overlay[#overlay + 1] = string.char(51, 102, 153, 255 - level)
        explored[#explored + 1] = string.char(level > 0 and 255 or 0, level == 255 and 255 or 0)
      end
    end
    assert.is_true(table.concat(light) == fog:pixels { team = 2 })
    assert.is_true(table.concat(overlay) == fog:pixels { team = 2, layout = "overlay" })
    assert.is_true(table.concat(explored) == fog:pixels({ team = 2, layout = "mask" }):gsub("(..)..", "%1"))
  end)

  it("blur as a tent does, in every layout", function()
    local fog = played()
    local sharp = fog:pixels()
    local sharp_visible = fog:pixels({ layout = "mask" }):gsub(".(.)..", "%1")
    for _, radius in ipairs { 1, 2, 3, 8 } do
      local light, worst, softened = fog:pixels { blur = radius }, 0, 0
      local mask = fog:pixels { blur = radius, layout = "mask" }
      local overlay = fog:pixels { blur = radius, layout = "overlay" }
      for at = 0, #sharp - 1, radius * radius * 2 - 1 do
        local x, y = at % scene.WIDTH, math.floor(at / scene.WIDTH)
        worst = math.max(worst, math.abs(light:byte(at + 1) - tent_blur(sharp, radius, x, y)))
        worst = math.max(worst, math.abs(mask:byte(4 * at + 2) - tent_blur(sharp_visible, radius, x, y)))
        softened = softened + (light:byte(at + 1) ~= sharp:byte(at + 1) and 1 or 0)
        if overlay:byte(4 * at + 4) ~= 255 - light:byte(at + 1) then error("the overlay differs at " .. at) end
      end
      assert.is_true(worst <= 4 and softened > 10, worst)
    end
  end)

  it("fade over the fog's time, at any frame rate", function()
    for _, frames in ipairs { 1, 7, 1000 } do
      local fog = four_cells { fade = 2 }
      assert.are.same({ 255, 255, 0, 0 }, bytes(fog:pixels()))
      for _ = 1, frames do
        fog:update(0.4 / frames)
      end
      assert.are.same({ 204, 255, 51, 0 }, bytes(fog:pixels()))
      fog:reveal { x = 3, y = 0, width = 1, height = 1 }
      for _ = 1, frames do
        fog:update(1.6 / frames)
      end
      assert.are.same({ 128, 255, 255, 128 }, bytes(fog:pixels()))
      fog:reset()
      assert.are.same({ 0, 0, 0, 0 }, bytes(fog:pixels()))
    end
  end)

  it("move every cell toward its light at each update", function()
    local fog, random = prowl.fog.new { width = 150, height = 140, fade = 255 }, seeded(1)
    local explorers, light = {}, {}
    for i = 1, 6 do
      explorers[i] = fog:add_explorer { position = { 0, 0 }, radius = 5 * i }
    end
    for _ = 1, 12 do
      random.pick(explorers):set_position(random.number(0, 150), random.number(0, 140))
      local step = random.integer(1, 90) -- a second is one level
      fog:update(step)
      local pixels, wrong = fog:pixels(), 0
      for cell = 1, #pixels do
        local before, target = light[cell] or 0, LIGHT[fog:cell((cell - 1) % 150 + 1, math.ceil(cell / 150))]
        light[cell] = math.max(before - step, math.min(before + step, target))
        if pixels:byte(cell) ~= light[cell] then wrong = wrong + 1 end
      end
      assert.equal(0, wrong)
    end
  end)

  it("end a fade where a fog without one is", function()
    local fog = prowl.fog.new { width = scene.WIDTH, height = scene.HEIGHT, fade = 1 }
    for frame = 1, 8 do
      scene.play(fog, frame)
    end
    assert.is_false(played():pixels() == fog:pixels())
    fog:update(1)
    assert.is_true(played():pixels() == fog:pixels())
  end)
end)
