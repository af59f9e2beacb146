local prowl = require "prowl"
local raises = require "spec.support.raises"
local atan2 = math.atan2 or math.atan

describe("prowl.math", function()
  it("agrees with the C library's trigonometry", function()
    local random = require "spec.support.random"(1)
    for _ = 1, 2000 do
      local angle = random.number(-20, 20)
      local x, y = prowl.math.direction(angle)
      assert.near(math.cos(angle), x, 1e-14)
      assert.near(math.sin(angle), y, 1e-14)
      assert.near(atan2(y, x), prowl.math.heading(3 * x, 3 * y), 1e-14)
    end
  end)

  it("is exact along the axes", function()
    assert.same({ 0, 1 }, { prowl.math.direction(math.pi / 2) })
    assert.same({ -1, 0 }, { prowl.math.direction(math.pi) })
    assert.equal(math.pi, prowl.math.heading { -2, 0 })
    assert.equal(0, prowl.math.heading { x = 0, y = 0 })
  end)

  it("refuses misuse at the caller's line", function()
    raises("prowl.math.direction: 'angle' must be a finite number", function() prowl.math.direction(0 / 0) end)
    raises("surplus argument (3)", function() prowl.math.heading(1, 2, 3) end)
    raises("coordinate 2 is not one, got nil", function() prowl.math.heading(1) end)
  end)
end)
