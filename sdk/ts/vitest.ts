// The part of vitest that wa runs.
export {
  afterAll,
  afterEach,
  beforeAll,
  beforeEach,
  describe,
  test,
  test as it,
} from "./vitest/collect";
export { expect } from "./vitest/expect";
