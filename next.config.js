/** @type {import('next').NextConfig} */
const config = {
  basePath: process.env.NEXT_PUBLIC_BASE_PATH ?? '',
  // Beside the command, so that both find their packages in dist/node_modules.
  distDir: 'dist/pages',
  // Makes the build collect the files of Next that serving needs.
  output: 'standalone',
  agentRules: false,
  poweredByHeader: false,
  images: { unoptimized: true },
  // `npm run check` runs tsc; a second run would only slow the first start.
  typescript: { ignoreBuildErrors: true },
  experimental: {
    // Nothing reads them, and they are not shipped.
    turbopackSourceMaps: false,
    // The clone that an install from git builds in is deleted afterwards.
    turbopackFileSystemCacheForBuild: process.env.npm_lifecycle_event !== 'prepare',
    // Loading every route is a third of a start. Each loads on its first request instead.
    preloadEntriesOnStart: false,
  },
};

export default config;
