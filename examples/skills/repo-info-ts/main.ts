// Calls an API that needs a token, and has no code for one:
// Cordon adds the header that agent.hcl names, outside the sandbox.
import { UsageError } from "cordon";

interface Params {
  repository: string;
  api: string;
}

interface Repository {
  full_name: string;
  description: string | null;
  stargazers_count: number;
  open_issues_count: number;
}

export default async function repoInfo({ repository, api }: Params): Promise<string> {
  const [, owner, name] = /^([^/]+)\/(.+)$/.exec(repository) ?? [];
  if (!owner) throw new UsageError("write the repository as OWNER/NAME, such as golang/go");
  const response = await fetch(`${api}/repos/${encodeURIComponent(owner)}/${encodeURIComponent(name)}`);
  if (!response.ok) throw new Error(`the API answered ${response.status}; check the name and the token`);
  const found = (await response.json()) as Repository;
  return `${found.full_name}: ${found.description ?? ""}\n${found.stargazers_count} stars, ${found.open_issues_count} open issues and pull requests`;
}
