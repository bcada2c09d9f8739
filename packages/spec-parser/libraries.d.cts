export function loadYaml(): typeof import("js-yaml");
export function loadGrayMatter(): typeof import("gray-matter");
