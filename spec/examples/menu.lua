-- luacheck: read globals love
local player = require "spec.examples.player"
local random = require "spec.support.random"
local stage = require "shared.stage"
local theme = require "shared.theme"

return function(it)
  it("shows a picture of each example, and marks the chosen card", function()
    player.wait(1)
    local frame = player.look "menu"
    frame:expect("chosen card", theme.teal, 2, 346, 280)
    frame:expect_no("second card's mark", theme.teal, 2, 650, 280)
    frame:expect("hider", theme.teal, 90, 488, 130)
    for i, name in ipairs(stage.EXAMPLES) do
      local x, y = 184 + i % 4 * 304, i < 4 and 134 or 454
      assert(frame:count({ frame.pixels:getPixel(x, y) }, 80, x, y) < 0.9 * 161 ^ 2, name .. "'s picture is blank")
    end
  end)

  it("opens each example by key or by mouse, and comes back", function()
    for i, name in ipairs(stage.EXAMPLES) do
      player.press(tostring(i))
      assert(stage.name == name, stage.name)
      player.press "escape"
      assert(stage.name == "menu", stage.name)
    end
    player.press "left"
    player.press "return"
    assert(stage.name == "lab", stage.name)
    player.press "escape"
    player.click(790, 400)
    assert(stage.name == "ruins", stage.name)
  end)

  it("opens examples that bear any keys and clicks", function()
    local keys =
      { "1", "2", "3", "w", "a", "s", "d", "e", "e", "f", "t", "space", "left", "right", "return", "lshift", "x" }
    local dice = random(3)
    for _, name in ipairs(stage.EXAMPLES) do
      player.open(name)
      for turn = 1, 60 do
        local x, y = dice.integer(0, 1279), dice.integer(0, 719)
        player.press(turn % 30 == 0 and "tab" or stage.scene.outcome and "r" or dice.pick(keys))
        player.hold(dice.pick(keys), dice.pick(keys))
        player.drag(x, y, x + dice.integer(-200, 200), y + dice.integer(-200, 200), dice.integer(1, 2))
        love.wheelmoved(0, dice.integer(-1, 1))
        player.wait(0.2)
        if turn == 59 then player.look("random_" .. name) end
      end
      assert(stage.name == name)
    end
  end)

  it("names the examples when asked for one that there is not", function()
    local ok, message = pcall(love.load, { "chess" })
    assert(not ok and message:find("try stealth, house,", 1, true), message)
  end)
end
