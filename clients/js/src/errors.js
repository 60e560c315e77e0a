export class HookgateError extends Error {
  name = "HookgateError";
}

export class Unavailable extends HookgateError {
  name = "Unavailable";
}

export class Refused extends HookgateError {
  name = "Refused";
}
