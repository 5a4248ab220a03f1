// Crawlee with Cheerio: node crawlee.js list|article INPUT.json

import { CheerioCrawler } from "@crawlee/cheerio";
import { print, run, work } from "./crawlee-work.js";

await run(CheerioCrawler, { requestHandler: ({ $, request }) => print(work[process.argv[2]]($, request.url)) });
