export { surplus } from "../model/group.ts"
